#include <jni.h>

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) { return JNI_VERSION_21; }

JNIEXPORT jint JNICALL Java_NewerJni_version(JNIEnv *env, jclass own) { return (*env)->GetVersion(env); }

JNIEXPORT jboolean JNICALL Java_NewerJni_supports(JNIEnv *env, jclass own, jint version) {
    JavaVM *vm;
    void *other;
    (*env)->GetJavaVM(env, &vm);
    return (*vm)->GetEnv(vm, &other, version) == JNI_OK;
}

JNIEXPORT jboolean JNICALL Java_NewerJni_isVirtual(JNIEnv *env, jclass own, jobject thread) {
    return (*env)->IsVirtualThread(env, thread);
}

JNIEXPORT jlong JNICALL Java_NewerJni_utfLength(JNIEnv *env, jclass own, jstring text) {
#ifdef JNI_VERSION_24
    return (*env)->GetStringUTFLengthAsLong(env, text);
#else
    return (*env)->GetStringUTFLength(env, text);
#endif
}

JNIEXPORT jobject JNICALL Java_NewerJni_buffer(JNIEnv *env, jclass own, jlong capacity) {
    static char bytes[3];
    return (*env)->NewDirectByteBuffer(env, bytes, capacity);
}
