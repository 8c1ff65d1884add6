package added;

public class Guest {}
