package android.util;

import org.kxml2.io.KXmlParser;
import org.kxml2.io.KXmlSerializer;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;
import org.xmlpull.v1.XmlSerializer;

/** The parser and the serialiser of kXML, which are Android's too. */
public class Xml {
    public static String FEATURE_RELAXED = "http://xmlpull.org/v1/doc/features.html#relaxed";

    private Xml() {}

    public static XmlPullParser newPullParser() {
        try {
            var parser = new KXmlParser();
            parser.setFeature(XmlPullParser.FEATURE_PROCESS_NAMESPACES, true);
            return parser;
        } catch (XmlPullParserException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public static XmlSerializer newSerializer() {
        return new KXmlSerializer();
    }
}
