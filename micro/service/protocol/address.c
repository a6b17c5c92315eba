#include "service/protocol/address.h"

#include <arpa/inet.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

static const char *after(const char *text, const char *start) {
    return g_str_has_prefix(text, start) ? text + strlen(start) : text;
}

static status read_path(address *read, const char *path, reason *why) {
    if (!*path || g_strlcpy(read->path, path, sizeof read->path) >= sizeof read->path)
        return FAIL(why, STATUS_BAD_INPUT, "a socket's path has 1 to %zu bytes, and '%s' has %zu",
                    sizeof read->path - 1, path, strlen(path));
    // gRPC reads it as a URI, where two slashes would begin a host.
    while (g_str_has_prefix(path, "//"))
        path++;
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    snprintf(read->target, sizeof read->target, "unix:%s", escaped);
    read->on_this_host = true;
    return STATUS_OK;
}

static bool read_host(address *read, const char *written) {
    static const char *const letters = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_";
    const size_t length = strlen(written);
    struct in_addr four;
    struct in6_addr six;
    // One address, so that listening succeeds or fails as a whole.
    const char *host = g_ascii_strcasecmp(written, "localhost") == 0 ? "127.0.0.1" : written;
    if (length == 0 || g_strlcpy(read->host, host, sizeof read->host) >= sizeof read->host)
        return false;
    if (host[0] == '[' && host[length - 1] == ']') {
        g_autofree char *inside = g_strndup(host + 1, length - 2);
        const bool valid = inet_pton(AF_INET6, inside, &six) == 1;
        read->on_this_host = valid && IN6_IS_ADDR_LOOPBACK(&six);
        return valid;
    }
    read->on_this_host =
        inet_pton(AF_INET, host, &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    return host[strspn(host, letters)] == '\0' && strcmp(host, "unix-abstract") != 0;
}

status address_read(address *read, const char *written, reason *why) {
    *read = (address){0};
    if (g_str_has_prefix(written, "unix:"))
        return read_path(read, after(after(written, "unix:"), "//"), why);
    if (strchr(written, '/') && !strstr(written, "://"))
        return read_path(read, written, why);
    g_autofree char *host = g_strdup(after(written, "http://"));
    char *colon = strrchr(host, ':');
    guint64 port;
    if (colon)
        *colon = '\0';
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL) ||
        !read_host(read, host))
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%s' is not an address; write unix:PATH or HOST:PORT, such as 127.0.0.1:9820",
                    written);
    read->port = (unsigned)port;
    snprintf(read->target, sizeof read->target, "dns:///%s:%u", host, read->port);
    return STATUS_OK;
}
