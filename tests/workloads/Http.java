import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * CLIENT COUNT: serves on the loopback interface, and makes so many concurrent requests of itself.
 * The client is "jdk" or "okhttp", and both print the same.
 */
public class Http {
    public static void main(String[] args) throws Exception {
        // Otherwise each response waits for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        ExecutorService handlers = Executors.newFixedThreadPool(4), clients = Executors.newFixedThreadPool(8);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", Http::answer);
        server.setExecutor(handlers);
        server.start();
        try {
            Client client = args[0].equals("okhttp") ? okHttp() : Http::get;
            List<Future<String>> bodies = new ArrayList<>();
            for (int i = 0; i < Integer.parseInt(args[1]); i++) {
                URL url = new URL("http", server.getAddress().getHostString(), server.getAddress().getPort(), "/" + i);
                bodies.add(clients.submit(() -> client.get(url)));
            }
            for (Future<String> body : bodies) {
                System.out.println(body.get().length() + " " + body.get().hashCode());
            }
        } finally {
            server.stop(0);
            handlers.shutdown();
            clients.shutdown();
        }
    }

    /** Every other answer is chunked. */
    static void answer(HttpExchange exchange) throws IOException {
        int number = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
        byte[] body = ("line " + number + "\n").repeat(1 + number * 37 % 2000).getBytes(UTF_8);
        exchange.sendResponseHeaders(200, number % 2 == 0 ? body.length : 0);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    interface Client {
        String get(URL url) throws Exception;
    }

    static String get(URL url) throws IOException {
        try (InputStream body = ((HttpURLConnection) url.openConnection(Proxy.NO_PROXY)).getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    /** By reflection, since javac cannot read the DEX file that OkHttp is in. */
    static Client okHttp() throws Exception {
        Class<?> request = Class.forName("okhttp3.Request"), builder = Class.forName("okhttp3.Request$Builder");
        Object settings = Class.forName("okhttp3.OkHttpClient$Builder").getConstructor().newInstance();
        settings.getClass().getMethod("proxy", Proxy.class).invoke(settings, Proxy.NO_PROXY);
        Object client = call(settings, "OkHttpClient$Builder", "build");
        return url -> {
            Object started = builder.getMethod("url", URL.class).invoke(builder.getConstructor().newInstance(), url);
            Object call = client.getClass().getMethod("newCall", request).invoke(client, call(started, "Request$Builder", "build"));
            return (String) call(call(call(call, "Call", "execute"), "Response", "body"), "ResponseBody", "string");
        };
    }

    static Object call(Object receiver, String type, String method) throws ReflectiveOperationException {
        return Class.forName("okhttp3." + type).getMethod(method).invoke(receiver);
    }
}
