// assay's public interface, for C and C++. The first part declares a case of your own. The second
// makes your MSM, NTT or container a variant of assay's cases.
//
// A case is a workload, its variants and an oracle. Every callback runs in a worker process that
// serves one variant, so a callback may crash, hang or leak without harm to the others, and need
// not free anything. A worker calls, in order:
//
//   the variant's open, then setup, then (reset, loop) for each batch, then check.
//
// The gate is one such worker with one batch, and one more worker for each clause. Only a variant
// that passes is timed, and `check` judges the last batch of every timed worker too.
#ifndef ASSAY_H
#define ASSAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Changes when a struct below does. A library built for another version is refused; rebuilding it
// is enough, since fields are only ever added at the end.
#define ASSAY_ABI 1

#define ASSAY_API __attribute__((visibility("default")))

// One variant of one case, with its parameters, inside a worker.
typedef struct assay_job assay_job;

typedef enum {
    ASSAY_CHOICE, // one of its words or numbers
    ASSAY_FILE,   // a parameter that is the path of a readable file, or its fallback ""
    ASSAY_CORES,  // a parameter whose number is how many cores the workers are pinned to
    // A switch for the malloc under the variant: "system", a library's path, or another of its
    // words, which stands for libWORD.so beside the executable.
    ASSAY_MALLOC,
    ASSAY_TEXT, // a parameter that is any text, for the case to judge
} assay_option_kind;

// A parameter of a case, or a switch of a variant. A list of them ends at one with no name.
typedef struct {
    const char *name;
    const char *fallback; // the value when none is given; "" for one that may be left out
    const char *help;
    const char *words; // the words that it takes, as "a|b", or NULL
    int64_t min, max;  // the whole numbers that it takes; none if both are 0
    assay_option_kind kind;
} assay_option;

enum {
    ASSAY_ON_REQUEST = 1, // of a case or variant: runs only when asked for
    ASSAY_ALL_CORES = 2,  // of a case: its workers are not pinned to one core
    ASSAY_PRELOADS = 4,   // of a case: a library's path is a variant, which must replace malloc
    ASSAY_GPU = 8,        // of a variant: starting is costly, so one worker lasts the whole case
    // Of a variant whose name is a symbol's: it stands for any library that has that symbol, and is
    // given by its path. Its `open` gets the path from assay_module_path. Switches that it does not
    // declare become environment variables.
    ASSAY_LIBRARY = 16,
    ASSAY_OUTPUTS_MAY_DIFFER = 32, // of a case: its variants need not have equal digests
    // Of a variant: unix:PATH or HOST:PORT stands for it too, and is then its first switch.
    ASSAY_ADDRESS = 64,
};

// A list of variants ends at one with no name.
typedef struct {
    const char *name;
    const char *help;
    const void *table; // whatever the case's callbacks want to know it by
    // If set, gives the table instead. It may skip the variant, before any input is built.
    const void *(*open)(assay_job *job);
    const assay_option *switches;
    const char *env_prefix; // if set, given switches also reach the worker as PREFIX_NAME=value
    // A malloc library to preload, from the executable's folder or else the system's. The variant
    // is skipped if there is none. "a|b" takes the first that is there.
    const char *preload;
    const char *module; // a file beside the executable that `open` loads; results record its hash
    unsigned flags;
} assay_variant;

// A further check that the gate runs in a worker of its own. A list ends at one with no name.
typedef struct {
    const char *name;
    void (*check)(assay_job *job);
    // The case does not rely on it: it fails `assay check`, and is a warning when measuring.
    bool advisory;
    // It depends on the variant alone, so within one command its outcome holds for every case.
    bool shared;
} assay_clause;

// Names are letters, digits and "_-."; a case's is "subject/name".
typedef struct {
    const char *name;
    const char *help;
    const char *unit; // what `loop` counts, in the singular
    const assay_option *params;
    const assay_variant *variants;

    // Optional. Builds a costly input once for all workers, with assay_input_create.
    void (*prepare)(assay_job *job);
    // Optional. Returns the `state` for the callbacks below.
    void *(*setup)(assay_job *job);
    // Optional. Restores the input and spoils the output, off the clock. A case that has it runs
    // one iteration a batch.
    void (*reset)(assay_job *job, void *state);
    // The timed region. Returns how many units its iterations came to. If that is none in the gate,
    // the input is empty, and the case is checked but not measured.
    uint64_t (*loop)(assay_job *job, void *state, uint64_t iterations);
    // The oracle: calls assay_fail unless what `loop` last did was right.
    void (*check)(assay_job *job, void *state);
    const assay_clause *clauses;

    unsigned flags;
    double batch_seconds;  // the least length of a batch; 0 for 25 us
    double worker_seconds; // how long each worker is timed before a fresh one; 0 for 5 to 25 ms
} assay_case;

ASSAY_API void assay_register(const assay_case *declared, int abi);

// Registers a case, at file scope, when its program or library is loaded.
#define ASSAY_REGISTER(declared)                                                                   \
    __attribute__((constructor)) static void assay_register_##declared(void) {                     \
        assay_register(&(declared), ASSAY_ABI);                                                    \
    }

// The functions below never call malloc. Call them from the callback's own thread.

// The value of a parameter or switch. Asking for one that is not declared fails the variant.
ASSAY_API const char *assay_text(assay_job *job, const char *name);
ASSAY_API int64_t assay_number(assay_job *job, const char *name);
// Its place among the option's words.
ASSAY_API int assay_word(assay_job *job, const char *name);
// Gives `otherwise` if the value is a word, or if this variant has no such switch.
ASSAY_API int64_t assay_number_or(assay_job *job, const char *name, int64_t otherwise);

// In `check`: whether this is the gate, where costlier checks and figures belong.
ASSAY_API bool assay_gating(const assay_job *job);
// How many of the case's workers will be alive at once, for working out its memory.
ASSAY_API size_t assay_workers(const assay_job *job);
ASSAY_API uint64_t assay_seed(const assay_job *job);
ASSAY_API const void *assay_table(const assay_job *job);
// Where the variant's module should be. There may be no such file.
ASSAY_API const char *assay_module_path(const assay_job *job);

// Zeroed, page-aligned memory that lasts as long as the worker.
ASSAY_API void *assay_memory(assay_job *job, size_t bytes);
// For `prepare`, once: zeroed memory that every worker can then read with assay_input.
ASSAY_API void *assay_input_create(assay_job *job, size_t bytes);
ASSAY_API const void *assay_input(assay_job *job);

// End the worker, giving the user a reason. A skip is for what this machine lacks, and a refusal
// for a parameter or file that cannot be used.
ASSAY_API __attribute__((noreturn, format(printf, 2, 3))) void
assay_refuse(assay_job *job, const char *format, ...);
ASSAY_API __attribute__((noreturn, format(printf, 2, 3))) void assay_fail(assay_job *job,
                                                                          const char *format, ...);
ASSAY_API __attribute__((noreturn, format(printf, 2, 3))) void assay_skip(assay_job *job,
                                                                          const char *format, ...);

// In a variant's `open`: treat it as if it had the flag ASSAY_GPU.
ASSAY_API void assay_uses_gpu(assay_job *job);

// In `prepare`, before any costly work: the memory that the input and all the workers will need.
// A cluster is asked for it. Without this call, the size of the input is all that is known.
ASSAY_API void assay_expect_memory(assay_job *job, size_t bytes);
// Raises the time that each callback may take, unless the user chose it.
ASSAY_API void assay_allow_seconds(assay_job *job, double seconds);
// Shows that a long callback is not hung: its time limit starts again. Any thread may call it, and
// it costs one store.
ASSAY_API void assay_progress(assay_job *job);

// These write to memory that the parent shares, so they cost no system call and outlive a crash.
// Names have at most 63 bytes, and there are at most 16 of each kind.

// In `loop`: time that a phase took. Calls with one name add up.
ASSAY_API void assay_phase(assay_job *job, const char *name, double nanoseconds);
// In the gate: a figure to show beside the variant's time.
ASSAY_API void assay_fact(assay_job *job, const char *name, double value);
// In the gate: a stretch of the report's timeline, which has at most 256. Give a row's together. A
// name has at most 15 bytes.
ASSAY_API void assay_span(assay_job *job, uint32_t row, const char *name, double start_ns,
                          double end_ns);
// A buffer in which to say what the worker is about to do. If it then crashes or hangs, the
// reason quotes it.
enum { ASSAY_ACTIVITY_SIZE = 160 };
ASSAY_API char *assay_activity(assay_job *job);
// In the gate: the variant's peak memory, for a case whose workers hold more than the workload
// would.
ASSAY_API void assay_peak_bytes(assay_job *job, double bytes);
// In the gate: the most bytes that one iteration holds, and those that it leaves live. Memory is
// then measured in fresh workers that run one iteration, rest for a second, and are checked.
ASSAY_API void assay_live_bytes(assay_job *job, size_t most, size_t left);
// In the gate: something odd that does not fail the variant. A later one replaces it.
ASSAY_API void assay_warn(assay_job *job, const char *text);
// In the gate: a fingerprint of the output. A variant fails if its digest differs from that of the
// first to pass, unless the case has the flag ASSAY_OUTPUTS_MAY_DIFFER.
ASSAY_API void assay_digest(assay_job *job, uint64_t digest);
// In the gate: text for the result's context, such as the "gpu" in use. At most 4 keys.
ASSAY_API void assay_context(assay_job *job, const char *key, const char *text);

// A variant for one of assay's cases is a shared object that exports a table. It is given by its
// path, `--variants cpu,./mine.so:NAME=VALUE`, and its switches are environment variables. It is
// loaded only in workers and fuzz targets, where it must not call the functions above.

typedef enum { ASSAY_BLS12_381, ASSAY_BN254 } assay_curve;
typedef enum { ASSAY_G1, ASSAY_G2 } assay_group;

// Below the order r of the curve's groups, with the lowest limb first. In Montgomery form it is the
// value times 2^256, modulo r.
typedef struct {
    uint64_t limbs[4];
} assay_scalar;

// The three in the middle skip the variant. What it prints before it fails is shown to the user.
typedef enum {
    ASSAY_OK,
    ASSAY_UNSUPPORTED, // this curve, group, kind or size
    ASSAY_NO_MEMORY,
    ASSAY_NO_DEVICE,
    ASSAY_FAILED,
} assay_status;

// A point is affine, x and then y, with no padding, as blst's are. Infinity is all zeros. A
// coordinate of G1 is n limbs of 64 bits, lowest first, in Montgomery form (times 2^(64 n)) and
// below the prime; n is 6 on BLS12-381 and 4 on BN254. A coordinate of G2 is c0 + c1 u, with c0
// first and u^2 = -1.
typedef struct {
    assay_curve curve;
    assay_group group;
    size_t point_bytes;
    const void *points; // in host memory, until `close`; they may repeat, cancel or be infinite
    size_t count;       // 1 or more
} assay_msm_shape;

// A flag of an MSM or an NTT, beside ASSAY_GPU: `load` and `read` also take memory of the card, as
// cudaMemcpyDefault does. Without it, a proof on the GPU sends your scalars by way of the host.
enum { ASSAY_CARD_MEMORY = 64 };

// For prover/msm, which times only `run`, and for prover/prove and prover/pipeline, which time
// `load` too. A plan may be loaded and run many times. Several may be open, but calls come one at a
// time, from any thread.
typedef struct {
    assay_status (*open)(void **plan, const assay_msm_shape *shape);
    // One plain scalar for each point, in host memory. They stay as they are until the next `load`.
    assay_status (*load)(void *plan, const assay_scalar *scalars);
    // Writes the sum, as one point in host memory.
    assay_status (*run)(void *plan, void *sum);
    void (*close)(void *plan);
    unsigned flags; // ASSAY_GPU and ASSAY_CARD_MEMORY, or 0
} assay_msm;

// `reverse` mirrors log_n bits. The transform is linear, so the vector's form does not matter.
typedef enum {
    ASSAY_FORWARD, // from coefficients; element i becomes the value at root^reverse(i)
    ASSAY_INVERSE, // undoes that
    ASSAY_COSET,   // from coefficients; element i becomes the value at shift root^reverse(i)
} assay_ntt_kind;

typedef struct {
    assay_curve curve;
    assay_ntt_kind kind;
    unsigned log_n; // of the n elements; may be 0
    assay_scalar modulus;
    // These are in Montgomery form.
    assay_scalar root;  // 5^((r - 1) / n), or its inverse for ASSAY_INVERSE
    assay_scalar shift; // 5^((r - 1) / 2n) for ASSAY_COSET, and otherwise 1
    assay_scalar scale; // 1 / n for ASSAY_INVERSE, and otherwise 1
} assay_ntt_shape;

// For prover/ntt, which times only `run`, and for proofs, which need ASSAY_FORWARD and
// ASSAY_INVERSE and time all three. The plan holds one vector. Each call must be done on return.
typedef struct {
    assay_status (*open)(void **plan, const assay_ntt_shape *shape);
    assay_status (*load)(void *plan, const assay_scalar *input);
    assay_status (*run)(void *plan);
    assay_status (*read)(void *plan, assay_scalar *output); // every element below the modulus
    void (*close)(void *plan);
    unsigned flags; // ASSAY_GPU and ASSAY_CARD_MEMORY, or 0
} assay_ntt;

typedef struct {
    int abi;
    const void *table;
} assay_export;

#ifdef __cplusplus
#define ASSAY_EXPORTED extern "C" ASSAY_API
#else
#define ASSAY_EXPORTED ASSAY_API
#endif

// At file scope. A library may export one table of each kind.
#define ASSAY_EXPORT_MSM(table)                                                                    \
    ASSAY_EXPORTED const assay_export assay_exported_msm = {ASSAY_ABI, &(table)};
#define ASSAY_EXPORT_NTT(table)                                                                    \
    ASSAY_EXPORTED const assay_export assay_exported_ntt = {ASSAY_ABI, &(table)};

// For the `lc` cases. A container is one linear combination: an amount for each of some variables.
// Define the type and four static functions below, and then include <assay_gadgets.h>, which
// compiles assay's gadgets over them and exports the result.
//
//   typedef ... container;
//   void container_init(assay_builder *, container *);     makes it empty
//   void container_drop(assay_builder *, container *);
//   void container_add(assay_builder *, container *, uint32_t which, const assay_scalar *amount);
//   bool container_next(const container *, size_t *place, assay_term *next);
//
// `container_add` adds to the variable's amount. `container_next` gives each variable once, in any
// order, and then false; `*place` starts at 0 and is otherwise its own. An amount may be zero.
//
// Define any of these as 1 before the include, to change how the gadgets use it:
//
//   ASSAY_BY_VALUE        operators take and return the struct by value, as with `vec`; without it
//                         they work in place, as with `vec:moves=place`
//   ASSAY_NO_TEMPORARIES  a Boolean is added directly, and not through a container of its own
//   ASSAY_OWN_MERGE       whole containers are added by one more function, not term by term:
//
//   void container_merge(assay_builder *, container *, const container *other,
//                        const assay_scalar *factor);      adds other * factor; NULL stands for 1
//
// `other` is never the container itself.

typedef struct assay_builder assay_builder;

// Variable 0 is the constant 1, and the other inputs come next. Amounts are in Montgomery form.
typedef struct {
    uint32_t which;
    assay_scalar amount;
} assay_term;

// <assay_gadgets.h> defines these, in the same file, so they are inlined.
#define ASSAY_LOCAL __attribute__((visibility("hidden")))

// Like realloc and free, but counted, and made to fail by the gate. After NULL the synthesis is
// abandoned: leave the container valid, and return.
ASSAY_LOCAL void *assay_resize(assay_builder *work, void *block, size_t bytes);
ASSAY_LOCAL void assay_release(assay_builder *work, void *block);
// The result may be an operand.
ASSAY_LOCAL void assay_add(const assay_builder *work, assay_scalar *sum, const assay_scalar *a,
                           const assay_scalar *b);
ASSAY_LOCAL void assay_multiply(const assay_builder *work, assay_scalar *product,
                                const assay_scalar *a, const assay_scalar *b);

#ifdef __cplusplus
}
#endif

#endif
