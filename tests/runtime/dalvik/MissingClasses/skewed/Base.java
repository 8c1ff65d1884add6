class Base {
    int x = 5;
}

class Sub {}
