package android.os;

/** A binder of this process, which is the only one. So each call is local, and no binder dies. */
public class Binder implements IBinder {
    private IInterface owner;
    private String descriptor;

    public Binder() {}

    public Binder(String descriptor) {
        this.descriptor = descriptor;
    }

    public static int getCallingPid() {
        return Process.myPid();
    }

    public static int getCallingUid() {
        return Process.myUid();
    }

    public static long clearCallingIdentity() {
        return (long) getCallingUid() << 32 | getCallingPid();
    }

    public static void restoreCallingIdentity(long identity) {}

    public static void flushPendingCommands() {}

    public void attachInterface(IInterface owner, String descriptor) {
        this.owner = owner;
        this.descriptor = descriptor;
    }

    @Override
    public String getInterfaceDescriptor() {
        return descriptor;
    }

    @Override
    public IInterface queryLocalInterface(String wanted) {
        return descriptor != null && descriptor.equals(wanted) ? owner : null;
    }

    @Override
    public final boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        rewind(data);
        boolean isKnown = onTransact(code, data, reply, flags);
        rewind(reply);
        return isKnown;
    }

    protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        if (code == INTERFACE_TRANSACTION) {
            reply.writeString(getInterfaceDescriptor());
        }
        return code == INTERFACE_TRANSACTION;
    }

    @Override
    public boolean pingBinder() {
        return true;
    }

    @Override
    public boolean isBinderAlive() {
        return true;
    }

    @Override
    public void linkToDeath(DeathRecipient recipient, int flags) {}

    @Override
    public boolean unlinkToDeath(DeathRecipient recipient, int flags) {
        return true;
    }

    private static void rewind(Parcel parcel) {
        if (parcel != null) {
            parcel.setDataPosition(0);
        }
    }
}
