package workloads;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;

import java.io.IOException;
import java.net.HttpCookie;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.MalformedURLException;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.net.URLEncoder;

/** Exercises the value classes of java.net. Nothing here connects or looks up a name. */
final class Addresses {
    private Addresses() {
    }

    static void run() throws IOException, URISyntaxException {
        uri(new URI("https://ana:pw@shop.example:8443/a/./b/../price%20list?q=p%C3%A9ar&n=2#top%21"));
        uri(URI.create("http://[::1]/index.html"));
        uri(URI.create("../images/logo.png?v=3"));
        uri(new URI("mailto", "ana@shop.example", "note"));
        uri(new URI("http", "shop.example", "/caf\u00e9/menu", "drinks"));
        uri(new URI("http", "bo@shop.example:81", "/cart", "id=7", "total"));
        uri(new URI("ftp", "bo b", "files.example", 2121, "/old orders/", "type=a b", "part 2"));
        uri(new URI("https", "cy", "pay.example", 444, "/checkout", "step=2", "card"));
        rejects(URISyntaxException.class, () -> new URI("http://bad host/"));
        URL base = new URL("http://ana:pw@127.0.0.1:8080/shop/list.html?page=2#top");
        url(base);
        url(new URL("https", "127.0.0.1", "/cart?id=7#sum"));
        url(new URL("http", "::1", 8081, "/status"));
        url(new URL("http", "127.0.0.1", 8082, "/help?topic=returns", null));
        url(new URL(base, "../img/logo.png?v=3"));
        url(new URL(base, "#bottom"));
        url(new URL(base, "file:/srv/shop/orders.txt", null));
        url(URI.create("http://127.0.0.1/from/uri?x=1").toURL());
        rejects(MalformedURLException.class, () -> new URL("no scheme"));
        // These compare hosts by address, so they get URLs without a host.
        URL file = new URL("file:/srv/a.txt#one");
        keep(file.hashCode(), file.equals(new URL("file:/srv/a.txt#one")), file.sameFile(new URL("file:/srv/b.txt")));
        formEncoding("pears");
        formEncoding("two pears");
        formEncoding("caf\u00e9 & tea = 7\u20ac");
        cookies();
        hosts();
    }

    private static void uri(URI uri) throws URISyntaxException {
        keep(uri.getScheme(), uri.getSchemeSpecificPart(), uri.getRawSchemeSpecificPart(), uri.getAuthority());
        keep(uri.getRawAuthority(), uri.getUserInfo(), uri.getRawUserInfo(), uri.getHost(), uri.getPort());
        keep(uri.getPath(), uri.getRawPath(), uri.getQuery(), uri.getRawQuery(), uri.getFragment());
        keep(uri.getRawFragment(), uri.isAbsolute(), uri.isOpaque(), uri.toString(), uri.toASCIIString());
        keep(uri.normalize(), uri.parseServerAuthority(), uri.resolve("sub/page?x=1"), uri.resolve(new URI("#end")));
        keep(uri.resolve(new URI("ftp://b.example/")), uri.relativize(new URI("http://bo@shop.example:81/cart/9")));
        keep(uri.hashCode(), uri.equals(new URI("http://[::1]/index.html")), uri.compareTo(new URI("http://m/")));
    }

    private static void url(URL url) throws URISyntaxException {
        keep(url.getProtocol(), url.getAuthority(), url.getUserInfo(), url.getHost(), url.getPort());
        keep(url.getDefaultPort(), url.getFile(), url.getPath(), url.getQuery(), url.getRef());
        keep(url.toExternalForm(), url.toString(), url.toURI());
    }

    @SuppressWarnings("deprecation")
    private static void formEncoding(String text) throws IOException {
        keep(URLDecoder.decode(URLEncoder.encode(text, UTF_8), UTF_8));
        keep(URLDecoder.decode(URLEncoder.encode(text, "UTF-8"), "UTF-8"));
        // These use the default charset, in which only ASCII is predictable.
        keep(URLDecoder.decode(URLEncoder.encode(new String(text.getBytes(US_ASCII), US_ASCII))));
    }

    private static void cookies() {
        HttpCookie made = new HttpCookie("basket", "b-1207");
        made.setComment("keeps the basket");
        made.setCommentURL("https://shop.example/cookies");
        made.setDiscard(true);
        made.setDomain(".Shop.example");
        made.setHttpOnly(true);
        made.setMaxAge(3600);
        made.setPath("/cart");
        made.setPortlist("80,443");
        made.setSecure(true);
        made.setValue("b-1208");
        cookie(made);
        made.setVersion(0);
        cookie(made);
        HttpCookie.parse("Set-Cookie: theme=dark; Path=/; Domain=shop.example; Secure").forEach(Addresses::cookie);
        HttpCookie.parse("Set-Cookie2: a=\"1\"; Version=1; Max-Age=600, b=2; Comment=hi").forEach(Addresses::cookie);
        keep(HttpCookie.domainMatches(".shop.example", "www.shop.example"));
        rejects(IllegalArgumentException.class, () -> new HttpCookie("$reserved", "x"));
    }

    private static void cookie(HttpCookie cookie) {
        keep(cookie.getName(), cookie.getValue(), cookie.getComment(), cookie.getCommentURL(), cookie.getDiscard());
        keep(cookie.getDomain(), cookie.getMaxAge(), cookie.getPath(), cookie.getPortlist(), cookie.getSecure());
        keep(cookie.getVersion(), cookie.isHttpOnly(), cookie.hasExpired(), cookie.clone(), cookie.toString());
        keep(cookie.hashCode(), cookie.equals(new HttpCookie("theme", "light")));
    }

    private static void hosts() throws IOException {
        host(InetAddress.getByName("127.0.0.1"));
        host(InetAddress.getByName("::1"));
        host(InetAddress.getAllByName("127.0.0.2")[0]);
        host(InetAddress.getByAddress(new byte[] {127, 0, 0, 3}));
        // An address that is given its name reports it without a reverse look-up.
        InetAddress named = InetAddress.getByAddress("localhost", new byte[] {127, 0, 0, 1});
        host(named);
        keep(named.getHostName(), new InetSocketAddress(named, 80).getHostName());
        endpoint(new InetSocketAddress(named, 8080));
        endpoint(new InetSocketAddress("127.0.0.1", 3128));
        endpoint(new InetSocketAddress(9090));
        endpoint(InetSocketAddress.createUnresolved("localhost", 1080));
        PasswordAuthentication login = new PasswordAuthentication("ana", "sample".toCharArray());
        keep(login.getUserName(), login.getPassword());
    }

    private static void host(InetAddress host) {
        keep(host.getAddress(), host.getHostAddress(), host.toString(), host.hashCode(), host.isLoopbackAddress());
        keep(host.isAnyLocalAddress(), host.isLinkLocalAddress(), host.isSiteLocalAddress(), host.isMulticastAddress());
        keep(host.isMCGlobal(), host.equals(InetAddress.getLoopbackAddress()));
    }

    private static void endpoint(InetSocketAddress endpoint) {
        keep(endpoint.getAddress(), endpoint.getHostString(), endpoint.getPort(), endpoint.isUnresolved());
        keep(endpoint.toString(), endpoint.hashCode(), endpoint.equals(new InetSocketAddress("127.0.0.1", 8080)));
        Proxy proxy = new Proxy(Proxy.Type.HTTP, endpoint);
        keep(proxy.type(), proxy.address(), proxy.toString(), proxy.equals(Proxy.NO_PROXY));
    }
}
