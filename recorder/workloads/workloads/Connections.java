package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Samples.TEXT;
import static workloads.Samples.bytes;
import static workloads.Samples.stream;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Exercises sockets and URL connections, against temporary files and loopback ports that it opens itself. */
final class Connections {
    /** Generous, because a recorded run is many times slower than a plain one. */
    private static final int TIMEOUT_MILLIS = 120_000;

    private Connections() {
    }

    static void run() throws Exception {
        fileUrl();
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        datagrams(loopback);
        try (ServerSocket server = new ServerSocket(0, 4, loopback)) {
            server.setSoTimeout(TIMEOUT_MILLIS);
            sockets(server);
            http(server, "200 OK");
            http(server, "404 Not Found");
        }
    }

    private static void fileUrl() throws IOException {
        Path file = Files.createTempFile("workload", ".txt");
        try {
            URL url = Files.writeString(file, TEXT).toUri().toURL();
            URLConnection connection = url.openConnection();
            configure(connection);
            connection.connect();
            keep(connection.getContentType(), connection.getContentLength(), connection.getLastModified() > 0);
            ByteStreams.read(connection.getInputStream());
            ByteStreams.read(url.openStream());
            ByteStreams.read((InputStream) url.getContent());
            keep(URLConnection.guessContentTypeFromName("logo.png"));
            keep(URLConnection.guessContentTypeFromStream(stream("<?xml version='1.0'?><order/>")));
        } finally {
            Files.delete(file);
        }
    }

    private static void configure(URLConnection connection) {
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        connection.setDoInput(true);
        connection.setUseCaches(false);
        connection.setAllowUserInteraction(false);
        connection.setIfModifiedSince(1_000_000_000_000L);
        connection.setRequestProperty("Accept", "text/html");
        connection.setRequestProperty("Accept", "text/plain");
        connection.addRequestProperty("X-Order", "1207");
        keep(connection.getConnectTimeout(), connection.getReadTimeout(), connection.getDoInput());
        keep(connection.getDoOutput(), connection.getUseCaches(), connection.getAllowUserInteraction());
        keep(connection.getIfModifiedSince(), connection.getRequestProperty("Accept"));
        keep(connection.getRequestProperty("Absent"), connection.getRequestProperties().get("X-Order"));
        keep(connection.getURL().getProtocol(), connection.toString().isEmpty());
    }

    private static void datagrams(InetAddress loopback) throws IOException {
        try (DatagramSocket receiver = new DatagramSocket(0, loopback);
            DatagramSocket sender = new DatagramSocket(new InetSocketAddress(loopback, 0))) {
            receiver.setSoTimeout(TIMEOUT_MILLIS);
            sender.send(new DatagramPacket(bytes("ping one"), 8, loopback, receiver.getLocalPort()));
            sender.connect(receiver.getLocalSocketAddress());
            DatagramPacket second = new DatagramPacket(new byte[1], 1);
            second.setData(bytes("and ping two"), 4, 8);
            sender.send(second);
            for (int i = 0; i < 2; i++) {
                DatagramPacket packet = new DatagramPacket(new byte[16], 2, 12);
                receiver.receive(packet);
                keep(packet.getData(), packet.getOffset(), packet.getLength(), packet.getAddress().getHostAddress());
                keep(packet.getPort() == sender.getLocalPort());
            }
            keep(sender.isConnected(), sender.getInetAddress().getHostAddress(), receiver.getSoTimeout());
            sender.disconnect();
        }
    }

    private static void sockets(ServerSocket server) throws IOException {
        try (Socket client = new Socket(Proxy.NO_PROXY)) {
            client.connect(server.getLocalSocketAddress(), TIMEOUT_MILLIS);
            client.setTcpNoDelay(true);
            client.setKeepAlive(true);
            keep(client.getTcpNoDelay(), client.getKeepAlive(), client.getInetAddress(), client.isConnected());
            keep(client.getPort() == server.getLocalPort(), client.getLocalAddress().getHostAddress());
            try (Socket accepted = server.accept()) {
                accepted.setSoTimeout(TIMEOUT_MILLIS);
                keep(accepted.getRemoteSocketAddress().equals(client.getLocalSocketAddress()));
                ByteStreams.write(client.getOutputStream());
                keep(accepted.getInputStream().read(), accepted.getInputStream().readAllBytes(), client.isClosed());
            }
        }
    }

    private static void http(ServerSocket server, String status) throws Exception {
        URL url = new URL("http", "127.0.0.1", server.getLocalPort(), "/orders?id=7");
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        configure(connection);
        connection.setRequestMethod("POST");
        connection.setInstanceFollowRedirects(false);
        connection.setDoOutput(true);
        FutureTask<String> posted = new FutureTask<>(() -> answer(server, status));
        new Thread(posted).start();
        try (OutputStream body = connection.getOutputStream()) {
            body.write(bytes("item=pear&count=12\n"));
        }
        keep(connection.getResponseCode(), connection.getResponseMessage(), connection.getRequestMethod());
        keep(connection.getContentType(), connection.getContentEncoding(), connection.getContentLengthLong());
        keep(connection.getHeaderField("X-Stock"), connection.getHeaderField(1), connection.getHeaderFieldKey(1));
        keep(connection.getHeaderFieldInt("X-Stock", -1), connection.getHeaderFieldInt("Absent", -2));
        keep(connection.getHeaderFieldLong("X-Stock", -3), connection.getHeaderFieldLong("Absent", -4));
        keep(connection.getHeaderFieldDate("Absent", 5), connection.getDate(), connection.getExpiration());
        keep(connection.getHeaderFields().get("X-Stock"), connection.usingProxy());
        boolean found = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
        try (InputStream body = found ? connection.getInputStream() : connection.getErrorStream()) {
            keep(body.readAllBytes(), posted.get(), posted.get(1, TimeUnit.SECONDS), posted.isDone());
        }
        connection.disconnect();
    }

    /** Answers one request and returns its one-line body. */
    private static String answer(ServerSocket server, String status) throws IOException {
        try (Socket socket = server.accept()) {
            socket.setSoTimeout(TIMEOUT_MILLIS);
            BufferedReader request = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            String header;
            do {
                header = request.readLine();
            } while (!header.isEmpty());
            String body = request.readLine();
            socket.getOutputStream().write(bytes("HTTP/1.1 " + status + "\r\nContent-Type: text/plain\r\n"
                + "Date: Tue, 15 Nov 1994 08:12:31 GMT\r\nContent-Encoding: identity\r\nX-Stock: 340\r\n"
                + "Content-Length: 9\r\nConnection: close\r\n\r\nthank you"));
            return body;
        }
    }
}
