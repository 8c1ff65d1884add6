import com.teleca.jamendo.api.Album;
import com.teleca.jamendo.api.impl.AlbumFunctions;
import com.teleca.jamendo.api.impl.RSSFunctions;
import com.teleca.jamendo.util.Helper;
import java.util.Arrays;
import org.json.JSONArray;

/** What the app must find is written in each input. */
public class Albums {
    public static void main(String[] args) throws Exception {
        // Android's parser takes a number in quotes, and names without any.
        String json = "[{id: '17', name: 'Blå', image: 'a.jpg', rating: 0.75, artist_name: 'The Band'}]";
        Album album = AlbumFunctions.getAlbums(new JSONArray(json))[0];
        System.out.println(album.getId() + " " + album.getName() + " " + album.getRating() + " " + album.getArtistName());
        String item = "<item><link>http://www.jamendo.com/track/%d</link></item>";
        System.out.println(Arrays.toString(RSSFunctions.getTracksIdFromRss(String.format("<rss>" + item + item + "</rss>", 5, 81))));
        System.out.println(Helper.secondsToString(125));
    }
}
