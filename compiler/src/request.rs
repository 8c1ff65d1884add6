//! What the tools that look at a few methods are given in place of a whole job.

use std::path::Path;

use oatmill_classpath::{ClassPath, Jdk};
use rayon::prelude::*;

use crate::verification::{self, Rejections};
use crate::{Error, Options, Source};

/// The options and the class path of the compile that a tool is to imitate.
#[doc(hidden)]
pub struct Request<'a> {
    pub options: &'a Options,
    pub jdk_home: Option<&'a Path>,
    pub inputs: &'a [Source],
    pub libraries: &'a [Source],
}

impl<'a> Request<'a> {
    /// One without a class path.
    pub fn new(options: &'a Options) -> Self {
        Self { options, jdk_home: None, inputs: &[], libraries: &[] }
    }

    /// Opens the class path and verifies every input, since nothing is inlined from one in doubt.
    pub(crate) fn open(&self) -> Result<(ClassPath, Rejections), Error> {
        let jdk = Jdk::find(self.jdk_home).map_err(Error::input)?;
        let class_path = ClassPath::open(jdk, self.inputs, self.libraries).map_err(Error::input)?;
        let verifier = verification::Verifier::default();
        let examine =
            |index| verification::examine(&verifier, class_path.input(index), self.options);
        let doubts = (0..class_path.inputs().len()).into_par_iter().filter_map(examine);
        let rejections = Rejections::among(doubts.collect());
        Ok((class_path, rejections))
    }
}
