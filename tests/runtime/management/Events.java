// jvm-only
// ways: compiled stress
import java.util.*;
import java.util.concurrent.Callable;
import jdk.jfr.*;

/** A library that defines Flight Recorder events works while nothing records. */
public class Events {
    @Name("shop.Sale")
    @Label("Sale")
    @Category("Shop")
    static class Sale extends Event {
        @DataAmount int bytes;
        String item;
    }

    @Registered(false)
    static class Refund extends Event {}

    static class Stock extends Event {}

    static void show(Callable<Object> work) {
        try {
            System.out.println(work.call());
        } catch (Exception e) {
            System.out.println(e);
        }
    }

    static Object describe(EventType type) {
        return List.of(type.getName(), type.isEnabled(), type.getCategoryNames(),
                type.getFields().stream().map(it -> it.getTypeName() + " " + it.getName() + " " + it.getContentType()).toList());
    }

    /** Where there is no recorder, asking for one fails as the API says. */
    static boolean isRefusedUnlessAvailable() {
        if (FlightRecorder.isAvailable()) {
            return true;
        }
        try (Recording recording = new Recording()) {
            recording.start();
            return false;
        } catch (IllegalStateException e) {
            return e.getMessage().contains("no Flight Recorder");
        }
    }

    public static void main(String[] args) {
        Sale sale = new Sale();
        sale.begin();
        sale.commit();
        show(() -> List.of(sale.isEnabled(), sale.shouldCommit()));
        show(() -> describe(EventType.getEventType(Sale.class)));
        show(() -> EventType.getEventType(Refund.class));
        FlightRecorder.register(Refund.class);
        show(() -> EventType.getEventType(Refund.class).getName());
        FlightRecorder.unregister(Refund.class);
        show(() -> EventType.getEventType(Refund.class));

        Runnable hook = () -> System.out.println("not reached");
        FlightRecorder.addPeriodicEvent(Stock.class, hook);
        FlightRecorder.addListener(new FlightRecorderListener() {});
        show(() -> List.of(FlightRecorder.removePeriodicEvent(hook), FlightRecorder.isInitialized()));

        EventFactory factory = EventFactory.create(List.of(new AnnotationElement(Name.class, "shop.Made")),
                List.of(new ValueDescriptor(long.class, "count")));
        Event made = factory.newEvent();
        made.set(0, 7L);
        made.commit();
        show(() -> describe(factory.getEventType()));
        show(Events::isRefusedUnlessAvailable);
    }
}
