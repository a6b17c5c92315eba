#include "service/rpc/standard.h"

#include <generated/described.pb-c.h>
#include <generated/health.pb-c.h>
#include <generated/reflection.pb-c.h>
#include <string.h>

// In the order in which the build describes their files.
static const struct {
    const ProtobufCServiceDescriptor *service;
    const char *file;
} services[] = {
    {&cuzk__v1__proving_engine__descriptor, "proving.proto"},
    {&grpc__health__v1__health__descriptor, "health.proto"},
    {&grpc__reflection__v1__server_reflection__descriptor, "reflection.proto"},
};

static const uint8_t described[] = {
#include <generated/described.inc>
};

int route_of(grpc_slice path) {
    // Reflection's earlier version has the same messages, and many clients know only that.
    static const struct {
        const char *path;
        int route;
    } others[] = {
        {"/grpc.health.v1.Health/Check", ROUTE_HEALTH_CHECK},
        {"/grpc.health.v1.Health/Watch", ROUTE_HEALTH_WATCH},
        {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", ROUTE_REFLECTION},
        {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", ROUTE_REFLECTION},
    };
    for (method which = 0; which < METHODS; which++) {
        g_autofree char *own = method_path(which);
        if (grpc_slice_str_cmp(path, own) == 0)
            return (int)which;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (grpc_slice_str_cmp(path, others[i].path) == 0)
            return others[i].route;
    return ROUTE_UNKNOWN;
}

bool health_is_ours(grpc_byte_buffer *request) {
    Grpc__Health__V1__HealthCheckRequest *asked =
        buffer_decode(request, &grpc__health__v1__health_check_request__descriptor);
    const bool ours =
        asked && (!*asked->service || strcmp(asked->service, services[0].service->name) == 0);
    message_free(asked);
    return ours;
}

grpc_byte_buffer *health_response(bool ours, bool serving) {
    Grpc__Health__V1__HealthCheckResponse response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    response.status =
        !ours     ? GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__SERVICE_UNKNOWN
        : serving ? GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__SERVING
                  : GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__NOT_SERVING;
    return buffer_of(&response);
}

typedef Grpc__Reflection__V1__ServerReflectionRequest question;
typedef Grpc__Reflection__V1__ServerReflectionResponse answer;
#define ASKS(what) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##what
#define ANSWERS(what) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##what

// Each file is one package. Gives the number of services if there is none.
static size_t file_asked_for(const question *asked) {
    for (size_t i = 0; asked && i < COUNT_OF(services); i++) {
        g_autofree char *package = g_strconcat(services[i].service->package, ".", NULL);
        if (asked->message_request_case == ASKS(FILE_BY_FILENAME)
                ? strcmp(asked->file_by_filename, services[i].file) == 0
                : asked->message_request_case == ASKS(FILE_CONTAINING_SYMBOL) &&
                      g_str_has_prefix(asked->file_containing_symbol, package))
            return i;
    }
    return COUNT_OF(services);
}

static grpc_byte_buffer *with_services(answer response) {
    Grpc__Reflection__V1__ListServiceResponse list =
        GRPC__REFLECTION__V1__LIST_SERVICE_RESPONSE__INIT;
    Grpc__Reflection__V1__ServiceResponse entries[COUNT_OF(services)],
        *pointers[COUNT_OF(services)];
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        grpc__reflection__v1__service_response__init(pointers[i] = &entries[i]);
        entries[i].name = (char *)services[i].service->name;
    }
    list.n_service = COUNT_OF(services);
    list.service = pointers;
    response.message_response_case = ANSWERS(LIST_SERVICES_RESPONSE);
    response.list_services_response = &list;
    return buffer_of(&response);
}

static grpc_byte_buffer *with_file(answer response, size_t file) {
    Grpc__Reflection__V1__FileDescriptorResponse one =
        GRPC__REFLECTION__V1__FILE_DESCRIPTOR_RESPONSE__INIT;
    DescribedFiles *all = described_files__unpack(NULL, sizeof described, described);
    one.n_file_descriptor_proto = 1;
    one.file_descriptor_proto = &all->files[file];
    response.message_response_case = ANSWERS(FILE_DESCRIPTOR_RESPONSE);
    response.file_descriptor_response = &one;
    grpc_byte_buffer *buffer = buffer_of(&response);
    message_free(all);
    return buffer;
}

static grpc_byte_buffer *with_nothing(answer response) {
    Grpc__Reflection__V1__ErrorResponse error = GRPC__REFLECTION__V1__ERROR_RESPONSE__INIT;
    error.error_code = CODE_NOT_FOUND;
    error.error_message = "there is no such file, symbol or extension";
    response.message_response_case = ANSWERS(ERROR_RESPONSE);
    response.error_response = &error;
    return buffer_of(&response);
}

grpc_byte_buffer *reflection_response(grpc_byte_buffer *request) {
    answer response = GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__INIT;
    response.original_request =
        buffer_decode(request, &grpc__reflection__v1__server_reflection_request__descriptor);
    const size_t file = file_asked_for(response.original_request);
    grpc_byte_buffer *buffer =
        file < COUNT_OF(services) ? with_file(response, file)
        : response.original_request &&
                response.original_request->message_request_case == ASKS(LIST_SERVICES)
            ? with_services(response)
            : with_nothing(response);
    message_free(response.original_request);
    return buffer;
}
