// jvm-only
// ways: compiled
// args: -Dcom.sun.management.jmxremote -Djava.rmi.server.hostname=127.0.0.1
// args: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED --add-exports=java.base/jdk.internal.perf=ALL-UNNAMED
import java.lang.management.*;
import java.net.*;
import java.rmi.RemoteException;
import java.rmi.server.UnicastRemoteObject;
import java.util.Properties;
import javax.management.remote.*;
import jdk.internal.perf.Perf;
import jdk.internal.vm.VMSupport;

/** RMI exports an object, and a property starts the JDK's agent, which serves the platform's beans. */
public class Remote {
    public interface Echo extends java.rmi.Remote {
        String echo(String text) throws RemoteException;
    }

    static void export() throws Exception {
        Echo server = text -> "echo " + text;
        Echo stub = (Echo) UnicastRemoteObject.exportObject(server, 0, null, port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress()));
        System.out.println(stub.echo("hello"));
        // It asks the VM how long ago the heap was collected, and then waits.
        Thread collector = Thread.getAllStackTraces().keySet().stream().filter(it -> it.getName().equals("RMI GC Daemon")).findAny().get();
        while (collector.isAlive() && collector.getState() != Thread.State.TIMED_WAITING) {
            Thread.sleep(1);
        }
        System.out.println(collector.getState() + " " + UnicastRemoteObject.unexportObject(server, true));
    }

    public static void main(String[] args) throws Exception {
        export();
        Properties agent = VMSupport.getAgentProperties();
        System.out.println(agent.get("sun.java.command") + " " + agent.getProperty("sun.jvm.args").contains("jmxremote"));
        var address = new JMXServiceURL(agent.getProperty("com.sun.management.jmxremote.localConnectorAddress"));
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            var runtime = ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), RuntimeMXBean.class);
            System.out.println(runtime.getPid() == ProcessHandle.current().pid());
        }
        var counter = Perf.getPerf().createString("own.counter", 3, 5, "text", 20);
        System.out.println((char) counter.get(3) + " " + counter.get(4) + " " + (counter.capacity() >= 20));
    }
}
