package extra;

public class Late {}
