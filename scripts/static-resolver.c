/* Linked into the release binaries. Even a static glibc would load the board's own name-service
 * modules, which were built for another glibc; `files` and `dns` are built in. */
#include <nss.h>

__attribute__((constructor)) static void keep_to_built_in_services(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
