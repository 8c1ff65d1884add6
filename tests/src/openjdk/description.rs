//! Finds the tests, each of which is a comment with jtreg's tags.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

const ATTACHING: [&str; 6] =
    ["JcmdExecutor", "\"jcmd\"", "\"jinfo\"", "\"jmap\"", "\"jstack\"", "VirtualMachine.attach"];

pub(super) struct Description {
    /// Its file within the `test` folder. A file's second test and later ones end in `#1` and so on.
    pub(super) name: String,
    pub(super) file: PathBuf,
    /// Whether its source has one of the JDK's tools attach to a VM.
    pub(super) attaches: bool,
    /// Each tag's name and then its words, in order.
    tags: Vec<Vec<String>>,
}

impl Description {
    pub(super) fn tags(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.tags.iter().map(|tag| (tag[0].as_str(), &tag[1..]))
    }

    /// The words of all tags that have this name.
    pub(super) fn words(&self, name: &str) -> impl Iterator<Item = &str> {
        let tags = self.tags().filter(move |&(tag, _)| tag == name);
        tags.flat_map(|(_, words)| words).map(String::as_str)
    }

    pub(super) fn folder(&self) -> &Path {
        self.file.parent().expect("a file is in a folder")
    }

    /// The top of the suite that it belongs to.
    pub(super) fn root(&self) -> &Path {
        let mut folders = self.folder().ancestors();
        folders.find(|folder| folder.join("TEST.ROOT").exists()).unwrap_or(self.folder())
    }

    /// The modules that it names, or else those that its folder gives all its tests.
    pub(super) fn modules(&self) -> Vec<String> {
        let own = Vec::from_iter(self.words("modules").map(str::to_owned));
        let of_folder = |folder: &Path| {
            let text = fs::read_to_string(folder.join("TEST.properties")).ok()?.replace("\\\n", "");
            let mut settings = text.lines().filter_map(|line| line.split_once('='));
            let (_, modules) = settings.find(|(key, _)| key.trim() == "modules")?;
            Some(modules.split_whitespace().map(str::to_owned).collect())
        };
        if own.is_empty() {
            self.folder().ancestors().find_map(of_folder).unwrap_or(own)
        } else {
            own
        }
    }
}

/// The tests in a folder or a file within `root`, by name.
pub(super) fn find(root: &Path, within: &str) -> io::Result<Vec<Description>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root.join(within)).sort_by_file_name() {
        let file = entry?.into_path();
        if !file.extension().is_some_and(|ending| ending == "java" || ending == "sh") {
            continue;
        }
        let path = file.strip_prefix(root).unwrap_or(&file).display();
        let source = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
        let attaches = ATTACHING.iter().any(|words| source.contains(words));
        let is_script = file.extension() == Some("sh".as_ref());
        let source = if is_script { as_comments(&source) } else { source };
        for (index, tags) in parse(&source).enumerate() {
            let name = if index == 0 { path.to_string() } else { format!("{path}#{index}") };
            found.push(Description { name, file: file.clone(), attaches, tags });
        }
    }
    Ok(found)
}

/// The tags of each comment whose first tag is `@test`.
fn parse(source: &str) -> impl Iterator<Item = Vec<Vec<String>>> {
    let comments = source.split("*/").map(|part| part.split_once("/*").map_or(part, |it| it.1));
    comments.map(tags).filter(|tags| tags.first().is_some_and(|tag| tag[0] == "test"))
}

/// A script's comments, with the end of one of Java's in the place of each command.
fn as_comments(script: &str) -> String {
    let is_command = |line: &str| !line.starts_with('#') && !line.trim().is_empty();
    Vec::from_iter(script.lines().map(|line| if is_command(line) { "*/" } else { line })).join("\n")
}

fn tags(comment: &str) -> Vec<Vec<String>> {
    let mut tags: Vec<Vec<String>> = Vec::new();
    let lines = comment.lines().map(|line| line.trim_start().trim_start_matches(['*', '#']));
    for word in lines.flat_map(str::split_whitespace) {
        match (word.strip_prefix('@'), tags.last_mut()) {
            (Some(name), _) if name.starts_with(char::is_lowercase) => tags.push(vec![name.into()]),
            (_, Some(tag)) => tag.push(word.into()),
            (_, None) => {}
        }
    }
    tags
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_comment_that_opens_with_the_tag_is_a_test() {
        let source =
            "/* Licence */ /** @test\n * @run main A\n *   1 */ /** @see B */ /* @test id=x */";
        let tests = Vec::from_iter(super::parse(source));
        assert_eq!(tests[0], [vec!["test"], vec!["run", "main", "A", "1"]]);
        assert_eq!(tests[1..], [[["test", "id=x"]]]);
    }
}
