//! What a job was run on and with, so that two reports can be known to be comparable.

use oatmill_classpath::{ClassPath, Role};
use oatmill_oat::Input;
use serde::{Deserialize, Serialize};

use crate::{BUILD, Options, Target};

/// All that a report's counts depend on, besides its targets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The compiler's [`BUILD`].
    pub build: String,
    /// The JDK's release and folder, if there was one.
    pub jdk: Option<String>,
    /// The [options](Options::summary), and whether the IR was verified.
    pub options: String,
    /// For each target, the processor's features that its code may use.
    pub cpu_features: Vec<String>,
    /// All that was on the class path, in order.
    pub inputs: Vec<SetupInput>,
}

/// A file, a folder or a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SetupInput {
    /// Its path, or `jrt:MODULE`.
    pub name: String,
    /// `jdk`, `input` or `library`.
    pub role: String,
    /// The hash of its content, in hexadecimal.
    pub hash: String,
}

impl Setup {
    /// `chain` has the hash of each of the class path's elements.
    pub(crate) fn new(
        class_path: &ClassPath,
        chain: &[Input],
        options: &Options,
        targets: &[&Target],
    ) -> Self {
        let inputs = class_path.elements().iter().zip(chain).map(|(element, input)| SetupInput {
            name: element.path.to_string_lossy().into(),
            role: match element.role {
                Role::Jdk => "jdk".into(),
                Role::Input => "input".into(),
                Role::Library => "library".into(),
            },
            hash: format!("{:032x}", input.hash),
        });
        Self {
            build: BUILD.into(),
            jdk: class_path
                .jdk()
                .map(|jdk| format!("{} in {}", jdk.release(), jdk.home().display())),
            options: format!("{} verify-ir={}", options.summary(), options.verify_ir),
            cpu_features: targets.iter().map(|target| target.features()).collect(),
            inputs: inputs.collect(),
        }
    }
}
