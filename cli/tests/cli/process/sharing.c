#include <fenv.h>
#include <jni.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sigjmp_buf rescue;
static volatile sig_atomic_t expects_fault, is_destroyed;
static struct sigaction earlier;
static int *volatile nowhere;

static void on_fault(int signal, siginfo_t *info, void *context) {
    if (expects_fault) siglongjmp(rescue, 1);
    if (!earlier.sa_sigaction) _Exit(99);
    earlier.sa_sigaction(signal, info, context);
}

JNIEXPORT void JNICALL Java_Sharing_installHandler(JNIEnv *env, jclass class, jboolean passes_on) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, passes_on ? &earlier : NULL);
}

JNIEXPORT jboolean JNICALL Java_Sharing_fault(JNIEnv *env, jclass class) {
    expects_fault = 1;
    int is_rescued = sigsetjmp(rescue, 1);
    if (!is_rescued) *nowhere = 1;
    expects_fault = 0;
    return is_rescued;
}

JNIEXPORT void JNICALL Java_Sharing_work(JNIEnv *env, jclass class) {
    if (is_destroyed) _Exit(98);
    usleep(1000);
}

__attribute__((destructor)) static void on_unload(void) {
    is_destroyed = 1;
    usleep(50000);
}

/* As a library does that was linked with -ffast-math, it changes floating point when it is loaded. */
__attribute__((constructor)) static void on_load(void) {
    fesetround(FE_UPWARD);
    if (getenv("INSTALL_AT_LOAD")) Java_Sharing_installHandler(NULL, NULL, JNI_FALSE);
}
