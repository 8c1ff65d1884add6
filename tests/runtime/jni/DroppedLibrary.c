/* The library of DroppedLibrary.java. */
#include <jni.h>

static int loads;
static jclass host;
static jweak user;

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *unused) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    host = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "DroppedLibrary"));
    loads++;
    return JNI_VERSION_1_8;
}

JNIEXPORT jint JNICALL Java_DroppedLibrary_00024User_loads(JNIEnv *env, jclass self) {
    user = (*env)->NewWeakGlobalRef(env, self);
    return loads;
}

JNIEXPORT void JNI_OnUnload(JavaVM *vm, void *unused) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    jmethodID note = (*env)->GetStaticMethodID(env, host, "noteUnloading", "(Z)V");
    (*env)->CallStaticVoidMethod(env, host, note, (*env)->IsSameObject(env, user, NULL));
}
