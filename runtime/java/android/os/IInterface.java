package android.os;

/** A service that is reached through a binder. */
public interface IInterface {
    IBinder asBinder();
}
