#include "service/rpc/listen.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

// gRPC removes whatever socket is at the path, and only logs why it cannot bind. So both kinds of
// address are tried here first.

static status try_path(const char *path, reason *why) {
    struct sockaddr_un name = {AF_UNIX};
    struct stat facts;
    g_strlcpy(name.sun_path, path, sizeof name.sun_path);
    const bool exists = lstat(path, &facts) == 0;
    if (exists && !S_ISSOCK(facts.st_mode))
        return FAIL(why, STATUS_BAD_INPUT, "cannot listen on %s: it exists, and is no socket",
                    path);
    const int trial = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int error = 0;
    if (exists && (connect(trial, (struct sockaddr *)&name, sizeof name) == 0 || errno == EAGAIN))
        error = EADDRINUSE;
    else if ((exists && (errno != ECONNREFUSED || unlink(path) != 0)) ||
             bind(trial, (struct sockaddr *)&name, sizeof name) != 0 || unlink(path) != 0)
        error = errno;
    close(trial);
    return error ? FAIL(why, STATUS_BAD_INPUT, "cannot listen on %s: %s", path, strerror(error))
                 : STATUS_OK;
}

static status try_port(const address *where, reason *why) {
    const bool bracketed = where->host[0] == '[';
    g_autofree char *host = g_strndup(where->host + bracketed, strlen(where->host) - 2 * bracketed),
                    *port = g_strdup_printf("%u", where->port);
    struct addrinfo *found;
    const int unknown =
        getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    const char *cause = unknown ? gai_strerror(unknown) : NULL;
    if (!unknown) {
        const int trial = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (trial < 0 || setsockopt(trial, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
            bind(trial, found->ai_addr, found->ai_addrlen) != 0)
            cause = strerror(errno);
        close(trial);
        freeaddrinfo(found);
    }
    return cause
               ? FAIL(why, STATUS_BAD_INPUT, "cannot listen on %s:%s: %s", where->host, port, cause)
               : STATUS_OK;
}

static status bind_server(grpc_server *server, address *where, tls_contents *tls, reason *why) {
    grpc_server_credentials *credentials =
        tls->authority ? grpc_ssl_server_credentials_create_ex(
                             tls->authority, &tls->own, 1,
                             GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY, NULL)
                       : grpc_insecure_server_credentials_create();
    g_autofree char *target =
        *where->path ? g_strdup(where->target) : g_strdup_printf("%s:%u", where->host, where->port);
    // The socket is never open to others, even for a moment.
    const mode_t usual = umask(0177);
    const int port = grpc_server_add_http2_port(server, target, credentials);
    umask(usual);
    grpc_server_credentials_release(credentials);
    where->port = (unsigned)port;
    return port > 0 ? STATUS_OK
                    : FAIL(why, STATUS_BAD_INPUT, "cannot listen on %s%s", target,
                           tls->authority ? "; is --tls-key the key of --tls-cert?" : "");
}

status server_listen(grpc_server *server, address *where, const tls_files *files, reason *why) {
    tls_contents tls;
    status outcome = tls_read(&tls, files, why);
    if (outcome == STATUS_OK && !where->on_this_host && !tls.authority)
        outcome = FAIL(why, STATUS_BAD_INPUT,
                       "%s is not loopback, so it needs TLS with client certificates: give "
                       "--tls-cert, --tls-key and --tls-ca",
                       where->host);
    if (outcome == STATUS_OK)
        outcome = *where->path ? try_path(where->path, why) : try_port(where, why);
    if (outcome == STATUS_OK)
        outcome = bind_server(server, where, &tls, why);
    tls_close(&tls);
    return outcome;
}
