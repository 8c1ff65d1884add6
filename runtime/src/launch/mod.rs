//! The top floor, which starts the others, boots the JDK or maps a boot image, and runs `main`.

pub(crate) mod boot;
mod boot_image;
mod early;
mod launcher;
mod startup;
mod upcalls;
