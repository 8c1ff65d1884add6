import android.net.Uri;
import android.os.Parcel;
import android.text.Spanned;
import android.text.style.StyleSpan;
import com.google.android.exoplayer2.Format;
import com.google.android.exoplayer2.extractor.*;
import com.google.android.exoplayer2.metadata.Metadata;
import com.google.android.exoplayer2.metadata.id3.Id3Decoder;
import com.google.android.exoplayer2.metadata.id3.TextInformationFrame;
import com.google.android.exoplayer2.source.dash.manifest.*;
import com.google.android.exoplayer2.source.hls.playlist.*;
import com.google.android.exoplayer2.text.*;
import com.google.android.exoplayer2.upstream.*;
import com.google.android.exoplayer2.upstream.crypto.AesFlushingCipher;
import com.google.android.exoplayer2.util.ParsableByteArray;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.crypto.Cipher;

/** What ExoPlayer must find is written in each input, or follows from its format's definition. */
public class Player {
    static final Uri BASE = Uri.parse("https://media.example/show/index");

    public static void main(String[] args) throws Exception {
        subtitles("application/x-subrip", "1\n00:00:01,500 --> 00:00:03,000\nHéllo <b>bold</b>\nworld\n\n");
        subtitles("text/vtt", "WEBVTT\n\n00:02.000 --> 00:04.250 align:start\n<i>Fish</i> &amp; chips\n");
        subtitles("text/x-ssa", "[Events]\nFormat: Layer, Start, End, Style, Text\nDialogue: 0,0:00:05.00,0:00:06.10,Default,{\\an8}Up\\Nhere\n");
        subtitles("application/ttml+xml", "<tt xmlns='http://www.w3.org/ns/ttml' xmlns:s='http://www.w3.org/ns/ttml#styling'><body><div>"
            + "<p begin='7s' end='8.5s'>Timed <span s:fontWeight='bold'>text</span></p></div></body></tt>");

        // Half a second of two channels of 16 bits at 8 kHz.
        ByteBuffer wave = ByteBuffer.allocate(44 + 16000).order(ByteOrder.LITTLE_ENDIAN);
        wave.put("RIFF".getBytes()).putInt(36 + 16000).put("WAVEfmt ".getBytes()).putInt(16).putShort((short) 1).putShort((short) 2);
        wave.putInt(8000).putInt(32000).putShort((short) 4).putShort((short) 16).put("data".getBytes()).putInt(16000);
        extract(wave.array());
        // Twenty frames of MPEG-1 layer 3 at 128 kbit/s and 48 kHz, each of which is 24 ms.
        ByteBuffer mp3 = ByteBuffer.allocate(20 * 384);
        for (int frame = 0; frame < 20; frame++) {
            mp3.putInt(384 * frame, 0xfffb94c0);
        }
        extract(mp3.array());

        byte[] tag = "ID3\4\0\0\0\0\0\20TIT2\0\0\0\6\0\0\3Café".getBytes();
        Metadata metadata = new Id3Decoder().decode(tag, tag.length);
        System.out.println(((TextInformationFrame) throughParcel(metadata).get(0)).value);

        String list = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:5.5,\na.ts\n#EXTINF:4,\nb.ts\n#EXT-X-ENDLIST\n";
        HlsMediaPlaylist hls = (HlsMediaPlaylist) new HlsPlaylistParser().parse(BASE, new ByteArrayInputStream(list.getBytes()));
        System.out.println(hls.durationUs + " " + hls.segments.get(1).url);
        String mpd = "<MPD mediaPresentationDuration='PT1M30S'><Period><AdaptationSet mimeType='audio/mp4'>"
            + "<Representation id='a' bandwidth='64000' codecs='mp4a.40.2'><BaseURL>../a.mp4</BaseURL></Representation></AdaptationSet></Period></MPD>";
        DashManifest dash = new DashManifestParser().parse(BASE, new ByteArrayInputStream(mpd.getBytes()));
        Representation audio = dash.getPeriod(0).adaptationSets.get(0).representations.get(0);
        System.out.println(dash.getPeriodDurationMs(0) + " " + audio.format.sampleMimeType + " " + audio.baseUrl);

        // The first block of its key stream is AES of zeros under a key of zeros.
        byte[] block = new byte[16];
        new AesFlushingCipher(Cipher.ENCRYPT_MODE, new byte[16], 0, 0).updateInPlace(block, 0, 16);
        System.out.println(new BigInteger(1, block).toString(16));
    }

    static <T extends android.os.Parcelable> T throughParcel(T value) {
        Parcel parcel = Parcel.obtain();
        parcel.writeParcelable(value, 0);
        parcel.setDataPosition(0);
        return parcel.readParcelable(Player.class.getClassLoader());
    }

    static void subtitles(String type, String text) throws Exception {
        SubtitleDecoder decoder = SubtitleDecoderFactory.DEFAULT.createDecoder(Format.createTextSampleFormat(null, type, 0, null));
        SubtitleInputBuffer input = decoder.dequeueInputBuffer();
        input.ensureSpaceForWrite(text.getBytes().length);
        input.data.put(text.getBytes());
        input.flip();
        decoder.queueInputBuffer(input);
        SubtitleOutputBuffer output;
        while ((output = decoder.dequeueOutputBuffer()) == null) {
            Thread.sleep(1);
        }
        long start = output.getEventTime(0), end = output.getEventTime(output.getEventTimeCount() - 1);
        CharSequence shown = output.getCues(start).get(0).text;
        System.out.print(start + ".." + end + " " + shown.toString().replace('\n', '|'));
        if (shown instanceof Spanned) {
            Spanned spanned = (Spanned) shown;
            for (StyleSpan span : spanned.getSpans(0, shown.length(), StyleSpan.class)) {
                System.out.print(", style " + span.getStyle() + " on " + shown.subSequence(spanned.getSpanStart(span), spanned.getSpanEnd(span)));
            }
        }
        System.out.println();
        decoder.release();
    }

    static void extract(byte[] file) throws Exception {
        for (Extractor extractor : new DefaultExtractorsFactory().createExtractors()) {
            DataSource source = new ByteArrayDataSource(file);
            ExtractorInput input = new DefaultExtractorInput(source, 0, source.open(new DataSpec(BASE)));
            if (sniffs(extractor, input)) {
                input.resetPeekPosition();
                Track track = new Track();
                extractor.init(track);
                while (extractor.read(input, new PositionHolder()) != Extractor.RESULT_END_OF_INPUT) {}
                Format format = throughParcel(track.format);
                System.out.println(format.sampleMimeType + " " + format.channelCount + " " + format.sampleRate + " " + track.micros + " " + track.bytes);
                return;
            }
        }
    }

    static boolean sniffs(Extractor extractor, ExtractorInput input) throws Exception {
        try {
            return extractor.sniff(input);
        } catch (EOFException tooShort) {
            return false;
        }
    }

    static class Track implements ExtractorOutput, TrackOutput {
        Format format;
        long micros, bytes;

        public TrackOutput track(int id, int type) {
            return this;
        }

        public void endTracks() {}

        public void seekMap(SeekMap map) {
            micros = map.getDurationUs();
        }

        public void format(Format format) {
            this.format = format;
        }

        public int sampleData(ExtractorInput input, int length, boolean mayEnd) throws IOException, InterruptedException {
            return input.skip(length);
        }

        public void sampleData(ParsableByteArray data, int length) {
            data.skipBytes(length);
        }

        public void sampleMetadata(long time, int flags, int size, int offset, TrackOutput.CryptoData crypto) {
            bytes += size;
        }
    }
}
