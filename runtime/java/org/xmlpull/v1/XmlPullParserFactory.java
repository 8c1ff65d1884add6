package org.xmlpull.v1;

import java.util.HashMap;
import org.kxml2.io.KXmlParser;
import org.kxml2.io.KXmlSerializer;

/** Makes kXML's parsers, whatever is asked for, as on Android. */
public class XmlPullParserFactory {
    public static final String PROPERTY_NAME = "org.xmlpull.v1.XmlPullParserFactory";

    protected HashMap<String, Boolean> features = new HashMap<>();

    protected XmlPullParserFactory() {}

    public static XmlPullParserFactory newInstance() throws XmlPullParserException {
        return new XmlPullParserFactory();
    }

    public static XmlPullParserFactory newInstance(String names, Class<?> context) throws XmlPullParserException {
        return newInstance();
    }

    public void setFeature(String name, boolean isOn) throws XmlPullParserException {
        features.put(name, isOn);
    }

    public boolean getFeature(String name) {
        return features.getOrDefault(name, false);
    }

    public void setNamespaceAware(boolean isOn) {
        features.put(XmlPullParser.FEATURE_PROCESS_NAMESPACES, isOn);
    }

    public boolean isNamespaceAware() {
        return getFeature(XmlPullParser.FEATURE_PROCESS_NAMESPACES);
    }

    public void setValidating(boolean isOn) {
        features.put(XmlPullParser.FEATURE_VALIDATION, isOn);
    }

    public boolean isValidating() {
        return getFeature(XmlPullParser.FEATURE_VALIDATION);
    }

    public XmlPullParser newPullParser() throws XmlPullParserException {
        var parser = new KXmlParser();
        for (String name : features.keySet()) {
            if (getFeature(name)) {
                parser.setFeature(name, true);
            }
        }
        return parser;
    }

    public XmlSerializer newSerializer() throws XmlPullParserException {
        return new KXmlSerializer();
    }
}
