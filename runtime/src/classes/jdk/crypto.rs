//! The state of the JDK's digests and ciphers, on which leaves work in place.

use super::{KnownClass, KnownField};

pub(crate) static MD5: KnownClass = KnownClass::new("sun/security/provider/MD5");
pub(crate) static MD5_STATE: KnownField = MD5.field("state");
pub(crate) static SHA1: KnownClass = KnownClass::new("sun/security/provider/SHA");
pub(crate) static SHA1_STATE: KnownField = SHA1.field("state");
pub(crate) static SHA256: KnownClass = KnownClass::new("sun/security/provider/SHA2");
pub(crate) static SHA256_STATE: KnownField = SHA256.field("state");
pub(crate) static SHA512: KnownClass = KnownClass::new("sun/security/provider/SHA5");
pub(crate) static SHA512_STATE: KnownField = SHA512.field("state");

pub(crate) static AES: KnownClass = KnownClass::new("com/sun/crypto/provider/AESCrypt");
pub(crate) static AES_KEY: KnownField = AES.field("lastKey");

pub(crate) static MODE: KnownClass = KnownClass::new("com/sun/crypto/provider/FeedbackCipher");
pub(crate) static MODE_CIPHER: KnownField = MODE.field("embeddedCipher");

static CTR: KnownClass = KnownClass::new("com/sun/crypto/provider/CounterMode");
pub(crate) static CTR_COUNTER: KnownField = CTR.field("counter");
/// The last block of the key stream, and how many of its bytes are spent.
pub(crate) static CTR_PAD: KnownField = CTR.field("encryptedCounter");
pub(crate) static CTR_USED: KnownField = CTR.field("used");

static CBC: KnownClass = KnownClass::new("com/sun/crypto/provider/CipherBlockChaining");
/// The last block of ciphertext.
pub(crate) static CBC_LAST: KnownField = CBC.field("r");
