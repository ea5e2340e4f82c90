// What a game's own code would do: show an error, and wait for the next frame.
#include <phalanx.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <poll.h>
#endif

static inline PhxStatus check(PhxStatus status) {
    if (status < 0) {
        fprintf(stderr, "error: %s\n", phx_error_message());
        phx_shutdown();
        exit(1);
    }
    return status;
}

static inline void wait_for_frame(void) {
#ifdef _WIN32
    Sleep(8);
#else
    poll(NULL, 0, 8);
#endif
}

static inline void print_text(PhxMatch *match, uint32_t which) {
    char text[4096];
    check(phx_match_text(match, which, text, sizeof text, NULL));
    puts(text);
    fflush(stdout);
}
