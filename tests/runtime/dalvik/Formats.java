// dex-only
// ways: compiled

import android.net.Uri;
import android.text.TextUtils;
import android.util.*;
import java.io.*;
import java.util.Arrays;
import org.json.JSONObject;
import org.xmlpull.v1.*;

/** What Android's reference says of URIs, text, JSON and XML. */
public class Formats {
    public static void main(String[] args) throws Exception {
        Uri uri = Uri.parse("https://me@host.example:8080/a%20b/c?q=x+y&q=%C3%A9&flag#top");
        System.out.println(uri.getHost() + " " + uri.getPort() + " " + uri.getUserInfo() + " " + uri.getPathSegments() + " " + uri.getFragment());
        System.out.println(uri.getQueryParameter("q") + "|" + uri.getQueryParameters("q").get(1) + "|" + uri.getQueryParameter("flag") + "|" + uri.getQueryParameter("no"));
        System.out.println(uri.buildUpon().clearQuery().fragment(null).appendPath("d/e").appendQueryParameter("k", "a&b c").build());
        System.out.println(Uri.parse("mailto:a@b.example").isOpaque() + " " + Uri.parse("not a uri").getPath() + " " + Uri.fromFile(new File("/a b")));
        System.out.println(TextUtils.join("-", new Object[] {1, null}) + " " + Arrays.toString(TextUtils.split("", ",")) + " " + TextUtils.htmlEncode("<'&"));

        JsonReader reader = new JsonReader(new StringReader("{\"a\": [1, \"2\", 3.5], \"skip\": {\"x\": null}, \"b\": \"\\u00e9\"}"));
        reader.beginObject();
        reader.nextName();
        reader.beginArray();
        System.out.print(reader.nextInt() + reader.nextLong() + " " + reader.peek() + " " + reader.nextString());
        reader.endArray();
        reader.nextName();
        reader.skipValue();
        System.out.println(" " + reader.nextName() + reader.nextString() + " " + reader.hasNext());
        StringWriter text = new StringWriter();
        new JsonWriter(text).beginObject().name("a\n").beginArray().value(1).value(true).nullValue().endArray().endObject().close();
        System.out.println(text + " " + new JSONObject().put("url", "a/b").put("n", 2.0));

        XmlPullParser parser = Xml.newPullParser();
        parser.setInput(new StringReader("<n:a xmlns:n='urn:x' k='v'>1 &lt; 2</n:a>"));
        parser.nextTag();
        System.out.println(parser.getNamespace() + " " + parser.getName() + " " + parser.getAttributeValue(null, "k") + " " + parser.nextText());
        XmlSerializer serializer = Xml.newSerializer();
        serializer.setOutput(text = new StringWriter());
        serializer.startTag(null, "a").attribute(null, "k", "<").text("&").endTag(null, "a").flush();
        System.out.println(text + " " + XmlPullParserFactory.newInstance().newPullParser().getClass().getName());
    }
}
