/* The natives of OwnLibrary.java, which between them call nearly every JNI function. */
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_OwnLibrary_##name(JNIEnv *env, jclass self, ##__VA_ARGS__)
#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define PRIMITIVES(X) \
    X(Boolean, jboolean, z, "Z") X(Byte, jbyte, b, "B") X(Char, jchar, c, "C") X(Short, jshort, s, "S") \
    X(Int, jint, i, "I") X(Long, jlong, j, "J") X(Float, jfloat, f, "F") X(Double, jdouble, d, "D")

static JavaVM *vm;
static jclass own;

static void say(JNIEnv *env, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    J(CallStaticVoidMethod, own, J(GetStaticMethodID, own, "say", "(Ljava/lang/Object;)V"), J(NewStringUTF, text));
}

static void show(JNIEnv *env, jobject object) {
    J(CallStaticVoidMethod, own, J(GetStaticMethodID, own, "say", "(Ljava/lang/Object;)V"), object);
}

static void show_pending(JNIEnv *env) {
    jboolean was_pending = J(ExceptionCheck);
    jthrowable pending = J(ExceptionOccurred);
    J(ExceptionClear);
    say(env, "pending %d, then %d", was_pending, J(ExceptionCheck));
    show(env, pending);
}

static void collect(JNIEnv *env) {
    jclass system = J(FindClass, "java/lang/System");
    J(CallStaticVoidMethod, system, J(GetStaticMethodID, system, "gc", "()V"));
}

static jint twice(JNIEnv *env, jclass self, jint value) { return 2 * value; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loaded_by, void *reserved) {
    JNIEnv *env;
    JNINativeMethod method = {"registered", "(I)I", twice};
    vm = loaded_by;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    own = J(NewGlobalRef, J(FindClass, "OwnLibrary"));
    say(env, "version %x, registered %d", J(GetVersion) >= JNI_VERSION_10, J(RegisterNatives, own, &method, 1));
    return JNI_VERSION_1_8;
}

NATIVE(void, unregister) { J(UnregisterNatives, self); }
NATIVE(jint, overloaded__I, jint value) { return value + 1; }
NATIVE(jint, overloaded___3Ljava_lang_String_2, jobjectArray array) { return J(GetArrayLength, array); }
/* These return more bits than Java declares. */
NATIVE(jint, narrow_1byte) { return 0x12345680; }
NATIVE(jint, narrow_1char) { return 0x1234ff80; }
NATIVE(jint, narrow_1boolean, jint bits) { return bits; }
NATIVE(jfloat, halve, jfloat value) { return value / 2; }

#define MANY jbyte a, jfloat b, jlong c, jdouble d, jchar e, jfloat f, jobject g, jdouble h, jshort i, jfloat j, \
    jboolean k, jdouble l, jint m, jfloat n, jdouble o, jfloat p, jobject q, jdouble r
#define MANY_TYPE "(BFJDCFLjava/lang/Object;DSFZDIFDFLjava/lang/Object;D)D"

NATIVE(jdouble, many, MANY) {
    jmethodID echo = J(GetStaticMethodID, self, "echo", MANY_TYPE);
    collect(env);
    return J(CallStaticDoubleMethod, self, echo, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
}

/* For one type: fields, the nine ways to call, and arrays. */
#define EXERCISE(Type, type, member, letter) \
    static type virtual##Type(JNIEnv *env, jobject object, jmethodID id, ...) { \
        va_list args; va_start(args, id); return J(Call##Type##MethodV, object, id, args); } \
    static type exact##Type(JNIEnv *env, jobject object, jmethodID id, ...) { \
        va_list args; va_start(args, id); return J(CallNonvirtual##Type##MethodV, object, own, id, args); } \
    static type static##Type(JNIEnv *env, jmethodID id, ...) { \
        va_list args; va_start(args, id); return J(CallStatic##Type##MethodV, own, id, args); } \
    static void exercise##Type(JNIEnv *env, jobject object) { \
        jfieldID field = J(GetFieldID, own, #member, letter), shared = J(GetStaticFieldID, own, "s" #member, letter); \
        jmethodID next = J(GetMethodID, own, "next", "(" letter ")" letter); \
        jmethodID same = J(GetStaticMethodID, own, "same", "(" letter ")" letter); \
        type value = J(Get##Type##Field, object, field), other = J(GetStatic##Type##Field, own, shared); \
        jvalue boxed = {.member = value}; \
        J(Set##Type##Field, object, field, other); \
        J(SetStatic##Type##Field, own, shared, value); \
        type results[] = { \
            J(Call##Type##Method, object, next, value), virtual##Type(env, object, next, value), \
            J(Call##Type##MethodA, object, next, &boxed), \
            J(CallNonvirtual##Type##Method, object, own, next, value), exact##Type(env, object, next, value), \
            J(CallNonvirtual##Type##MethodA, object, own, next, &boxed), \
            J(CallStatic##Type##Method, own, same, value), static##Type(env, same, value), \
            J(CallStatic##Type##MethodA, own, same, &boxed)}; \
        jarray array = J(New##Type##Array, 12); \
        J(Set##Type##ArrayRegion, array, 1, 9, results); \
        type *elements = J(Get##Type##ArrayElements, array, NULL); \
        J(Get##Type##ArrayRegion, array, 1, 1, elements + 10); \
        J(Release##Type##ArrayElements, array, elements, JNI_COMMIT); \
        elements[11] = value; \
        J(Release##Type##ArrayElements, array, elements, JNI_ABORT); \
        elements = J(GetPrimitiveArrayCritical, array, NULL); \
        elements[0] = other; \
        J(ReleasePrimitiveArrayCritical, array, elements, 0); \
        show(env, array); \
    }
PRIMITIVES(EXERCISE)

NATIVE(void, types, jobject object) {
#define CALL(Type, ...) exercise##Type(env, object);
    PRIMITIVES(CALL)
}

static jobject construct(JNIEnv *env, jclass class, jmethodID id, ...) {
    va_list args;
    va_start(args, id);
    return J(NewObjectV, class, id, args);
}

NATIVE(void, objects, jobject object, jbyteArray class_file) {
    jclass builder = J(FindClass, "java/lang/StringBuilder"), sequence = J(FindClass, "java/lang/CharSequence");
    jmethodID init = J(GetMethodID, builder, "<init>", "(Ljava/lang/String;)V");
    jvalue text = {.l = J(NewStringUTF, "text")};
    jobject made = J(AllocObject, builder);
    J(CallNonvirtualVoidMethod, made, builder, init, text.l);
    jobjectArray array = J(NewObjectArray, 4, sequence, made);
    J(SetObjectArrayElement, array, 1, J(NewObject, builder, init, text.l));
    J(SetObjectArrayElement, array, 2, J(NewObjectA, builder, init, &text));
    J(SetObjectArrayElement, array, 3, construct(env, builder, init, text.l));
    J(CallVoidMethod, J(GetObjectArrayElement, array, 1), J(GetMethodID, builder, "setLength", "(I)V"), 2);
    J(CallObjectMethodA, made, J(GetMethodID, builder, "reverse", "()Ljava/lang/StringBuilder;"), NULL);
    show(env, array);
    say(env, "length %d", J(CallIntMethod, made, J(GetMethodID, sequence, "length", "()I")));
    say(env, "%d %d %d %d", J(IsAssignableFrom, builder, sequence), J(IsAssignableFrom, sequence, builder),
        J(IsInstanceOf, made, self), J(IsInstanceOf, NULL, self));
    show(env, J(GetSuperclass, J(GetObjectClass, object)));
    show(env, J(GetSuperclass, sequence));
    show(env, J(FindClass, "[[Ljava/lang/String;"));
    show(env, J(GetModule, builder));

    jfieldID field = J(GetFieldID, J(GetObjectClass, object), "l", "Ljava/lang/Object;");
    jfieldID shared = J(GetStaticFieldID, self, "sl", "Ljava/lang/Object;");
    J(SetObjectField, object, field, J(NewStringUTF, "in a field"));
    J(SetStaticObjectField, self, shared, J(NewStringUTF, "in a static"));
    collect(env);
    jobject reflected = J(ToReflectedField, self, field, JNI_FALSE);
    show(env, reflected);
    show(env, J(GetObjectField, object, J(FromReflectedField, reflected)));
    show(env, J(GetStaticObjectField, self, shared));
    reflected = J(ToReflectedMethod, builder, init, JNI_FALSE);
    show(env, reflected);
    show(env, J(NewObject, builder, J(FromReflectedMethod, reflected), text.l));

    jbyte *bytes = J(GetByteArrayElements, class_file, NULL);
    show(env, J(DefineClass, "Empty", NULL, bytes, J(GetArrayLength, class_file)));
    J(ReleaseByteArrayElements, class_file, bytes, 0);
}

NATIVE(void, strings, jstring string) {
    jchar units[4];
    char bytes[16] = {0};
    const char *utf = J(GetStringUTFChars, string, NULL);
    const jchar *chars = J(GetStringChars, string, NULL);
    say(env, "%d %d %zu", J(GetStringLength, string), J(GetStringUTFLength, string), strlen(utf));
    show(env, J(NewStringUTF, utf));
    show(env, J(NewString, chars + 1, 3));
    J(ReleaseStringUTFChars, string, utf);
    J(ReleaseStringChars, string, chars);
    chars = J(GetStringCritical, string, NULL);
    units[3] = chars[0];
    J(ReleaseStringCritical, string, chars);
    J(GetStringRegion, string, 1, 3, units);
    show(env, J(NewString, units, 4));
    J(GetStringUTFRegion, string, 1, 2, bytes);
    show(env, J(NewStringUTF, bytes));
}

NATIVE(void, references) {
    jobject local = J(NewStringUTF, "kept"), global = J(NewGlobalRef, local);
    jobject doomed = J(NewIntArray, 1), lost = J(NewWeakGlobalRef, doomed), weak = J(NewWeakGlobalRef, local);
    say(env, "kinds %d %d %d", J(GetObjectRefType, local), J(GetObjectRefType, global), J(GetObjectRefType, weak));
    J(DeleteLocalRef, local);
    J(DeleteLocalRef, doomed);
    collect(env);
    say(env, "same %d, cleared %d", J(IsSameObject, weak, global), J(IsSameObject, lost, NULL));
    show(env, J(NewLocalRef, lost));
    /* Far more than a thread may hold at once, and not deleted in a stack's order. */
    local = J(NewLocalRef, weak);
    for (int i = 0; i < 1200000; i++) {
        jobject next = J(NewLocalRef, local);
        J(DeleteLocalRef, local);
        J(PushLocalFrame, 2);
        local = J(PopLocalFrame, J(NewLocalRef, next));
        J(DeleteLocalRef, next);
    }
    show(env, local);
    say(env, "capacity %d %d", J(EnsureLocalCapacity, 100), J(EnsureLocalCapacity, -1));
    J(DeleteGlobalRef, global);
    J(DeleteWeakGlobalRef, weak);
    J(DeleteWeakGlobalRef, lost);
}

NATIVE(void, failures) {
    jint ints[4];
    jintArray array = J(NewIntArray, 2);
    jobjectArray classes = J(NewObjectArray, 1, J(GetObjectClass, self), NULL);
    JNINativeMethod absent = {"fail", "(I)I", twice}, plain = {"same", "(I)I", twice};
#define FAILS(...) J(__VA_ARGS__); show_pending(env)
    FAILS(FindClass, "no/Such");
    FAILS(FindClass, "java.lang.String");
    FAILS(GetMethodID, self, "next", "()V");
    FAILS(GetMethodID, self, "same", "(I)I");
    FAILS(GetStaticMethodID, self, "next", "(I)I");
    FAILS(GetFieldID, self, "i", "J");
    FAILS(GetStaticFieldID, self, "i", "I");
    FAILS(GetIntArrayRegion, array, 1, 2, ints);
    FAILS(SetIntArrayRegion, array, 0, -1, ints);
    FAILS(GetObjectArrayElement, classes, 1);
    FAILS(SetObjectArrayElement, classes, 0, array);
    FAILS(GetStringRegion, J(NewStringUTF, "ab"), 1, 2, (jchar *)ints);
    FAILS(NewIntArray, -1);
    FAILS(AllocObject, J(FindClass, "java/lang/Number"));
    FAILS(RegisterNatives, self, &absent, 1);
    FAILS(RegisterNatives, self, &plain, 1);
    FAILS(MonitorExit, array);
    FAILS(CallStaticVoidMethod, self, J(GetStaticMethodID, self, "fail", "()V"));
    jclass error = J(FindClass, "java/lang/Error");
    FAILS(Throw, J(NewObject, error, J(GetMethodID, error, "<init>", "()V")));
    J(ThrowNew, error, NULL);
    FAILS(ExceptionDescribe);
    J(ThrowNew, J(FindClass, "java/lang/IllegalStateException"), "from C");
}

NATIVE(void, locked, jobject other) {
    jclass thread = J(FindClass, "java/lang/Thread");
    jmethodID holds = J(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    J(MonitorEnter, other);
    say(env, "holds %d %d", J(CallStaticBooleanMethod, thread, holds, self), J(CallStaticBooleanMethod, thread, holds, other));
    J(MonitorExit, other);
    J(ThrowNew, J(FindClass, "java/lang/IllegalStateException"), "while locked");
}

NATIVE(jobject, buffers, jobject direct, jobject on_heap) {
    static char memory[] = "native";
    say(env, "%lld %lld %d", (long long)J(GetDirectBufferCapacity, direct),
        (long long)J(GetDirectBufferCapacity, on_heap), J(GetDirectBufferAddress, on_heap) == NULL);
    memory[0] = *(char *)J(GetDirectBufferAddress, direct);
    return J(NewDirectByteBuffer, memory, 6);
}

static void *visit(void *is_daemon) {
    JNIEnv *env;
    JavaVMAttachArgs args = {JNI_VERSION_1_8, "visitor", NULL};
    jint before = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    (is_daemon ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void **)&env, &args);
    say(env, "before %d, after %d", before, (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8));
    jclass class = J(FindClass, "OwnLibrary");
    collect(env);
    J(CallStaticVoidMethod, class, J(GetStaticMethodID, class, "introduce", "()V"));
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

NATIVE(void, threads) {
    JavaVM *found;
    void *unused;
    J(GetJavaVM, &found);
    say(env, "%d %d %d", found == vm, (*vm)->DetachCurrentThread(vm), (*vm)->GetEnv(vm, &unused, 0x7f0000));
    for (long is_daemon = 0; is_daemon < 2; is_daemon++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit, (void *)is_daemon);
        pthread_join(thread, NULL);
    }
}
