package android.media;

/** There are no codecs. This has the description of an encrypted sample, which media libraries fill in as they parse. */
public final class MediaCodec {
    private MediaCodec() {}

    public static final class CryptoInfo {
        public int numSubSamples;
        public int[] numBytesOfClearData;
        public int[] numBytesOfEncryptedData;
        public byte[] key;
        public byte[] iv;
        public int mode;
        private Pattern pattern = new Pattern(0, 0);

        public void set(int count, int[] clear, int[] encrypted, byte[] key, byte[] iv, int mode) {
            numSubSamples = count;
            numBytesOfClearData = clear;
            numBytesOfEncryptedData = encrypted;
            this.key = key;
            this.iv = iv;
            this.mode = mode;
        }

        public Pattern getPattern() {
            return pattern;
        }

        public void setPattern(Pattern pattern) {
            this.pattern = pattern;
        }

        public static final class Pattern {
            private int encrypted;
            private int skipped;

            public Pattern(int encrypted, int skipped) {
                set(encrypted, skipped);
            }

            public void set(int encrypted, int skipped) {
                this.encrypted = encrypted;
                this.skipped = skipped;
            }

            public int getEncryptBlocks() {
                return encrypted;
            }

            public int getSkipBlocks() {
                return skipped;
            }
        }
    }
}
