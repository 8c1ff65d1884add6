int Java_Shipped_answer(void *env, void *class) { return 42; }
int Java_Open_answer(void *env, void *class) { return 43; }
