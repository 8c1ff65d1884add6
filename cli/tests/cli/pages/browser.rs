//! Headless Chromium, driven through the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use oatmill_tests::{scratch, with_time_limit};
use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

const LEGIBILITY: &str = include_str!("legibility.js");

/// One tab. Any exception, dialog, console message or request beyond the page fails the test.
pub(super) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    last_id: u64,
    _profile: TempDir,
}

impl Browser {
    pub(super) fn open(page: &Path) -> Self {
        let profile = scratch();
        let mut command = with_time_limit("sh");
        // Chromium reads commands from descriptor 3, and answers on 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 <&- >/dev/null"#, "chromium"]);
        command.args(FLAGS.split(' ')).arg(format!("--user-data-dir={}", profile.path().display()));
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        command.args(is_root.then_some("--no-sandbox"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, replies, session: Value::Null, last_id: 0, _profile: profile };

        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Runtime", "Page", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1600, 900);
        browser.load(page);
        browser
    }

    pub(super) fn load(&mut self, page: &Path) {
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        self.eval("document.readyState == 'complete' || new Promise(go => onload = () => go(1))");
        self.settle();
    }

    pub(super) fn resize(&mut self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.settle();
    }

    #[track_caller]
    pub(super) fn eval(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{script}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that a selector matches.
    #[track_caller]
    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("{}.map(it => it.textContent)", all(selector)));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub(super) fn text(&mut self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// Clicks the first element that a selector matches and whose text starts so. A part of its
    /// top must be uncovered.
    #[track_caller]
    pub(super) fn click(&mut self, selector: &str, start: &str) {
        let node =
            format!("{}.find(it => it.textContent.startsWith({}))", all(selector), json!(start));
        self.eval(&format!("{node}.scrollIntoView({{block: 'nearest', inline: 'nearest'}})"));
        self.settle();
        let rectangle = self.eval(&format!("{node}.getClientRects()[0].toJSON()"));
        let [x, y] = ["x", "y"].map(|axis| rectangle[axis].as_f64().unwrap() + 5.0);
        self.click_at(x, y);
    }

    pub(super) fn click_at(&mut self, x: f64, y: f64) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
        self.settle();
    }

    /// Presses a named key, or the key of one character.
    pub(super) fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "End" => (35, ""),
            "Home" => (36, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            character => (0, character),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
        self.settle();
    }

    pub(super) fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
        self.settle();
    }

    /// Goes back, as the browser's button does. That must not leave the page.
    pub(super) fn go_back(&mut self) {
        self.eval("new Promise(go => { onpopstate = () => go(1); history.back() })");
        self.settle();
    }

    /// Whether the element that has the focus matches a selector.
    pub(super) fn is_focus_on(&mut self, selector: &str) -> bool {
        self.eval(&format!("document.activeElement.matches({})", json!(selector))) == true
    }

    /// Checks that all text stands out from its background, in both colour schemes.
    #[track_caller]
    pub(super) fn check_contrast(&mut self) {
        let grounds = ["light", "dark"].map(|scheme| {
            let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
            self.call("Emulation.setEmulatedMedia", features);
            assert_eq!(self.legibility("faint"), json!([]), "{scheme}");
            let page = "document.body ?? document.documentElement";
            self.eval(&format!(r"getComputedStyle({page}).backgroundColor.match(/\d+/)[0] > 128"))
        });
        assert_eq!(grounds, [true, false]);
    }

    /// Checks that a laptop's screen cuts no text off, and that a phone's holds the page.
    #[track_caller]
    pub(super) fn check_small_screens(&mut self) {
        self.resize(360, 720);
        assert_eq!(self.eval("document.documentElement.scrollWidth <= innerWidth"), true);
        self.resize(1280, 720);
        assert_eq!(self.legibility("clipped"), json!([]));
    }

    fn legibility(&mut self, check: &str) -> Value {
        self.eval(&format!("{}.{check}()", LEGIBILITY.trim_end().trim_end_matches(';')))
    }

    /// Waits until the page has answered the last event, and has been drawn.
    pub(super) fn settle(&mut self) {
        self.eval("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))");
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        write!(pipe, "{request}\0").expect("chromium must be on PATH, and running");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "chromium must be on PATH, and running");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(!is_trouble(&message), "{method}: {message}");
            if message["id"] == self.last_id {
                return message["result"].take();
            }
        }
    }
}

fn is_trouble(message: &Value) -> bool {
    match message["method"].as_str() {
        Some("Network.requestWillBeSent") => message["params"]["type"] != "Document",
        Some(
            "Runtime.exceptionThrown"
            | "Runtime.consoleAPICalled"
            | "Log.entryAdded"
            | "Page.javascriptDialogOpening",
        ) => true,
        _ => !message["error"].is_null(),
    }
}

fn all(selector: &str) -> String {
    format!("[...document.querySelectorAll({})]", json!(selector))
}

impl Drop for Browser {
    /// Chromium ends when its pipe is closed, which waiting does.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
