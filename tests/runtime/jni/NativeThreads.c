#include <fenv.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>

enum { PLAIN, BLOCKING_SIGNALS, ROUNDING_UP, IN_DESTRUCTOR, NEVER_DETACHING };

static JavaVM *vm;
static JNIEnv *thread_env;
static jobject task;
static int how, is_as_before;

JNIEXPORT void JNICALL Java_NativeThreads_callBack(JNIEnv *env, jclass class, jobject runnable) {
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, runnable), "run", "()V");
    if (run) (*env)->CallVoidMethod(env, runnable, run);
}

static void run_and_detach(void *unused) {
    Java_NativeThreads_callBack(thread_env, NULL, task);
    if (how != NEVER_DETACHING) (*vm)->DetachCurrentThread(vm);
}

static void *work(void *unused) {
    sigset_t signals;
    sigfillset(&signals);
    if (how == BLOCKING_SIGNALS) pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (how == ROUNDING_UP) fesetround(FE_UPWARD);
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&thread_env, NULL) != JNI_OK) return NULL;
    if (how == IN_DESTRUCTOR) {
        pthread_key_t key;
        pthread_key_create(&key, run_and_detach);
        pthread_setspecific(key, &key);
        Java_NativeThreads_callBack(thread_env, NULL, task);
        return NULL;
    }
    run_and_detach(NULL);
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    is_as_before = sigismember(&signals, SIGSEGV) == (how == BLOCKING_SIGNALS) &&
                   (fegetround() == FE_UPWARD) == (how == ROUNDING_UP);
    return NULL;
}

JNIEXPORT jboolean JNICALL Java_NativeThreads_onThread(JNIEnv *env, jclass class, jint way, jint kib,
                                                       jobject runnable) {
    (*env)->GetJavaVM(env, &vm);
    task = (*env)->NewGlobalRef(env, runnable);
    how = way;
    is_as_before = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kib << 10);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, work, NULL) == 0) pthread_join(thread, NULL);
    return is_as_before;
}

JNIEXPORT void JNICALL Java_NativeThreads_lock(JNIEnv *env, jclass class, jobject object) {
    (*env)->MonitorEnter(env, object);
}

JNIEXPORT void JNICALL Java_NativeThreads_unlock(JNIEnv *env, jclass class, jobject object) {
    (*env)->MonitorExit(env, object);
}

/* The first reference must last through all the others, and through a collection. */
JNIEXPORT jint JNICALL Java_NativeThreads_countWithoutDeleting(JNIEnv *env, jclass class, jobjectArray array) {
    jint count = 0, length = (*env)->GetArrayLength(env, array);
    jobject first = (*env)->GetObjectArrayElement(env, array, 0), last = NULL;
    for (jint i = 0; i < length; i++) count += (last = (*env)->GetObjectArrayElement(env, array, i)) != NULL;
    jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
    return (*env)->IsSameObject(env, first, last) ? count : -1;
}

JNIEXPORT jobject JNICALL Java_NativeThreads_popWithoutPushing(JNIEnv *env, jclass class, jobject object) {
    jobject local = (*env)->NewLocalRef(env, object);
    (*env)->PopLocalFrame(env, NULL);
    (*env)->NewStringUTF(env, "overwritten");
    return local;
}
