import java.io.IOException;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;

/** Connections to its own servers on the loopback interface. */
public class Sockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    static void streams() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK);
                Socket client = new Socket(LOOPBACK, server.getLocalPort());
                Socket accepted = server.accept()) {
            client.setTcpNoDelay(true);
            Thread reader = new Thread(() -> {
                try {
                    accepted.getOutputStream().write(accepted.getInputStream().read() + 1);
                    accepted.getInputStream().read();
                } catch (IOException e) {
                    System.out.println(e);
                }
            });
            reader.start();
            // The collector must not wait for a thread that is in a system call.
            System.gc();
            client.getOutputStream().write(41);
            System.out.println(client.getInputStream().read() + " " + client.getTcpNoDelay());
            client.setSoTimeout(20);
            try {
                client.getInputStream().read();
            } catch (SocketTimeoutException e) {
                System.out.println(e);
            }
            accepted.close();
            reader.join();
        }
    }

    static void selector() throws IOException {
        try (Selector selector = Selector.open();
                ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel accepted = server.accept()) {
            accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            System.out.println(selector.selectNow() + " " + selector.wakeup().select());
            client.write(ByteBuffer.wrap(new byte[3]));
            System.out.println(selector.select() + " " + accepted.read(ByteBuffer.allocateDirect(8)));
            Thread.currentThread().interrupt();
            try {
                client.read(ByteBuffer.allocate(1));
            } catch (ClosedByInterruptException e) {
                System.out.println(e + " " + Thread.interrupted());
            }
        }
    }

    static void datagrams() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, LOOPBACK)) {
            socket.send(new DatagramPacket(new byte[] {1, 2}, 2, socket.getLocalSocketAddress()));
            DatagramPacket packet = new DatagramPacket(new byte[8], 8);
            socket.receive(packet);
            System.out.println(packet.getLength() + " " + packet.getAddress().equals(LOOPBACK));
        }
    }

    public static void main(String[] args) throws Exception {
        streams();
        selector();
        datagrams();
        System.out.println(NetworkInterface.getByInetAddress(LOOPBACK).isLoopback());
    }
}
