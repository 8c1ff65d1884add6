package extra;

public class Early {}
