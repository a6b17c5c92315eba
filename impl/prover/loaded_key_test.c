#include "prover/loaded_key.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/testing.h"
#include "groth16/verifier.h"

#define CHAIN "corpus/circuits/bn254/chain"

enum { CALLERS = 4, PROOFS_EACH = 3 };

typedef struct {
    loaded_key *key;
    bool honest;
    int as_expected;
} caller;

static void *prove_several(void *context) {
    caller *own = context;
    const verifying_key *verifier = loaded_key_verifier(own->key);
    scalar *witness = NULL;
    reason why;
    if (loaded_key_read_witness(own->key, &witness, CHAIN ".wtns", &why) != STATUS_OK)
        return NULL;
    witness[1].limbs[0] ^= !own->honest;
    for (int i = 0; i < PROOFS_EACH; i++) {
        proof made;
        status outcome = loaded_key_prove(own->key, &made, witness, "it", &why);
        own->as_expected += own->honest ? outcome == STATUS_OK &&
                                              proof_verify(verifier, &made, witness + 1,
                                                           verifier->inputs - 1, &why) == STATUS_OK
                                        : outcome == STATUS_INVALID;
    }
    free(witness);
    return NULL;
}

Test(loaded_key, serves_several_threads_and_a_bad_witness_fails_alone) {
    proving_device device;
    loaded_key *key = NULL;
    reason why;
    cr_assert(proving_device_open(&device, (device_choice){DEVICE_AUTO}, "/absent.so", &why) ==
                      STATUS_OK &&
                  loaded_key_open(&key, CHAIN ".zkey", &why) == STATUS_OK &&
                  loaded_key_load(key, &device, &why) == STATUS_OK,
              "%s", why.text);
    pthread_t threads[CALLERS];
    caller callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        callers[i] = (caller){key, .honest = i > 0};
        cr_assert_eq(pthread_create(&threads[i], NULL, prove_several, &callers[i]), 0);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        cr_assert_eq(callers[i].as_expected, PROOFS_EACH);
    }
    loaded_key_close(key);
    cr_assert_neq(proving_device_open(&device, (device_choice){DEVICE_CUDA}, "/absent.so", &why),
                  STATUS_OK);
}

Test(proving_device, cards_are_read_as_a_list_of_numbers) {
    device_choice choice;
    reason why;
    ASSERT_OK(device_choice_parse(&choice, "cuda:3,0,12", &why));
    cr_assert(choice.kind == DEVICE_CUDA && choice.cards.count == 3);
    cr_assert_arr_eq(choice.cards.numbers, ((unsigned[]){3, 0, 12}), 3 * sizeof(unsigned));
    ASSERT_OK(device_choice_parse(&choice, "cpu", &why));
    cr_assert(choice.kind == DEVICE_CPU && choice.cards.count == 0);
    static const char *const wrong[] = {"",
                                        "cuda:",
                                        "cuda:0,",
                                        "cuda:,0",
                                        "cuda:-1",
                                        "cuda: 1",
                                        "cuda:0x1",
                                        "cpu:0",
                                        "cuda:4294967296",
                                        "cuda:0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        ASSERT_FAILS(device_choice_parse(&choice, wrong[i], &why), STATUS_BAD_INPUT,
                     "as in cuda:0,1");
}
