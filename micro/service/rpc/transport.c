#include "service/rpc/transport.h"

#include <grpc/byte_buffer_reader.h>
#include <openssl/crypto.h>
#include <string.h>

#include "base/check.h"

// gRPC's threads outlive its shutdown, and one may still be starting a handshake at exit. OpenSSL
// takes this option only before its first use.
__attribute__((constructor)) static void keep_openssl_at_exit(void) {
    CHECK(OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL));
}

grpc_byte_buffer *buffer_of(const void *message) {
    grpc_slice bytes = grpc_slice_malloc(protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, GRPC_SLICE_START_PTR(bytes));
    grpc_byte_buffer *buffer = grpc_raw_byte_buffer_create(&bytes, 1);
    grpc_slice_unref(bytes);
    return buffer;
}

grpc_slice buffer_flatten(grpc_byte_buffer *buffer) {
    grpc_byte_buffer_reader reader;
    CHECK(grpc_byte_buffer_reader_init(&reader, buffer));
    const grpc_slice bytes = grpc_byte_buffer_reader_readall(&reader);
    grpc_byte_buffer_reader_destroy(&reader);
    grpc_byte_buffer_destroy(buffer);
    return bytes;
}

void *buffer_decode(grpc_byte_buffer *buffer, const ProtobufCMessageDescriptor *type) {
    if (!buffer)
        return NULL;
    const grpc_slice bytes = buffer_flatten(buffer);
    void *message = message_decode(type, GRPC_SLICE_START_PTR(bytes), GRPC_SLICE_LENGTH(bytes));
    grpc_slice_unref(bytes);
    return message;
}

char *method_path(method which) {
    return g_strconcat("/", cuzk__v1__proving_engine__descriptor.name, "/",
                       method_descriptor(which)->name, NULL);
}

gpr_timespec deadline_in(double seconds) {
    return seconds > 0 ? gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                      gpr_time_from_micros((int64_t)(seconds * 1e6), GPR_TIMESPAN))
                       : gpr_inf_future(GPR_CLOCK_MONOTONIC);
}

static status read_pem(char **text, const char *path, const char *label, reason *why) {
    g_autoptr(GError) error = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FAIL(why, STATUS_BAD_INPUT, "there is no file %s", path);
    if (!g_file_get_contents(path, text, NULL, &error))
        return FAIL(why, STATUS_BAD_INPUT, "%s", error->message);
    g_autofree char *ending = g_strconcat(label, "-----", NULL);
    if (strstr(*text, "ENCRYPTED PRIVATE KEY-----") || strstr(*text, "Proc-Type: 4,ENCRYPTED"))
        return FAIL(why, STATUS_BAD_INPUT, "%s needs a passphrase, which assay cannot take", path);
    return strstr(*text, ending)
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "%s holds no %s in PEM form", path, label);
}

status tls_read(tls_contents *read, const tls_files *files, reason *why) {
    *read = (tls_contents){0};
    if (!files->certificate && !files->key && !files->authority)
        return STATUS_OK;
    if (!files->certificate || !files->key || !files->authority)
        return FAIL(why, STATUS_BAD_INPUT,
                    "TLS needs all of a certificate, its key, and the authority that signs the "
                    "other side's");
    status outcome = read_pem(&read->authority, files->authority, "CERTIFICATE", why);
    if (outcome == STATUS_OK)
        outcome = read_pem((char **)&read->own.cert_chain, files->certificate, "CERTIFICATE", why);
    return outcome == STATUS_OK
               ? read_pem((char **)&read->own.private_key, files->key, "PRIVATE KEY", why)
               : outcome;
}

void tls_close(tls_contents *read) {
    g_free(read->authority);
    g_free((char *)read->own.cert_chain);
    g_free((char *)read->own.private_key);
}
