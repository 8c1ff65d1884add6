int Java_Shipped_answer(void *env, void *class) { return 42; }
