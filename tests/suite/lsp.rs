//! `ludex lsp`, over the real protocol.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::command;

const COINS: &str = "\
/// Take turns.
game Coins(start = 5) {
  players alice, bob
  /// What is left.
  var coins: 0..=start = start
  def half(m) = m / 2
  /// Takes some.
  move take(n in 1..=2) when n <= coins and half(n) > 0 {
    let rest = coins - n
    coins = rest
  }
  win(p) when stuck and mover != p
}
use Coins
assert [take(1)] wins(bob) or len([1]) == 1
";

/// An editor. It frames its messages by itself, so that the server's library is not tested against itself.
struct Editor {
    server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    /// Those that came while another was awaited.
    unread: Vec<Value>,
    folder: TempDir,
    version: i64,
}

impl Editor {
    fn launch(flags: &str) -> Editor {
        let folder = tempfile::tempdir().unwrap();
        let mut server = command(&format!("lsp {flags}"));
        server.env("XDG_CACHE_HOME", folder.path().join("cache")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(Ok(header)) = output.by_ref().lines().next() {
                let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().parse::<usize>().unwrap() + 2];
                output.read_exact(&mut body).unwrap();
                sender.send(serde_json::from_slice(&body).unwrap()).ok();
            }
        });
        Editor { server, input, messages, unread: Vec::new(), folder, version: 0 }
    }

    fn start(flags: &str) -> Editor {
        let mut editor = Editor::launch(flags);
        assert_eq!(editor.request("initialize", json!({"capabilities": {}}))["result"]["serverInfo"]["name"], "ludex");
        editor.notify("initialized", json!({}));
        editor
    }

    fn send(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        while !self.unread.iter().any(&is_wanted) {
            self.unread.push(self.messages.recv_timeout(Duration::from_secs(120)).expect("the server answers"));
        }
        self.unread.remove(self.unread.iter().position(is_wanted).unwrap())
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string());
        self.wait_for(|message| message["id"] == 7)
    }

    fn uri(&self, name: &str) -> String {
        let folder = self.folder.path().canonicalize().unwrap();
        if name.contains(':') { name.to_owned() } else { format!("file://{}/{name}", folder.display()) }
    }

    fn diagnostics(&mut self, name: &str) -> Value {
        let uri = self.uri(name);
        self.wait_for(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }

    /// Waits for the diagnostics of the newest version.
    fn checked(&mut self) -> Value {
        let version = self.version;
        self.wait_for(|message| message["params"]["version"] == version)["params"]["diagnostics"].take()
    }

    fn open(&mut self, name: &str, text: &str) -> Value {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "languageId": "ludex", "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.checked()
    }

    fn change(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    fn ask(&mut self, question: &str, name: &str, position: Value) -> Value {
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position, "options": {}});
        self.request(&format!("textDocument/{question}"), params)["result"].take()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

/// Where some words first stand in a text.
fn position(text: &str, words: &str) -> Value {
    let before = &text[..text.find(words).unwrap()];
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

fn says(value: &Value, words: &str) -> bool {
    value.as_str().is_some_and(|text| text.contains(words))
}

#[test]
fn the_life_cycle_and_bad_messages_follow_the_protocol() {
    let mut editor = Editor::launch("--stdio");
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!({}))["result"]["capabilities"]["hoverProvider"], true);
    editor.send("{not json");
    assert_eq!(editor.wait_for(|_| true)["error"]["code"], -32700);
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    editor.notify("$/cancelRequest", json!({"id": 1}));
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([1]))["error"]["code"], -32602);
    assert_eq!(editor.ask("hover", "closed.game", json!({"line": 0, "character": 0})), Value::Null);
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut editor = Editor::start("");
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[test]
fn diagnostics_follow_the_typing_in_utf16_positions() {
    let (mut editor, name) = (Editor::start(""), "untitled:Untitled-1");
    let found = editor.open(name, "let total = 1\r\nprint \"🎲é\", totl\r\n");
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range(1, 13, 17), &json!(1)));
    assert_eq!(found[0]["message"], "unknown name `totl`\ndid you mean `total`?");
    editor.change(name, json!({"range": range(1, 16, 16), "text": "a"}));
    assert_eq!(editor.checked(), json!([]));
    assert_eq!(
        editor.ask("definition", name, range(1, 13, 13)["start"].take()),
        json!({"uri": name, "range": range(0, 4, 9)})
    );
    editor.change(name, json!({"range": range(1, 900, 900), "text": " + (1"}));
    assert_eq!(editor.checked()[0]["range"], range(1, 21, 22));
    editor.change(name, json!({"text": "game G {\n players a, b\n move m { reveal 1 to a }\n}"}));
    assert_eq!(editor.checked()[0]["severity"], 2);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": name}}));
    assert_eq!(editor.diagnostics(name), json!([]));
}

#[test]
fn imports_come_from_the_editor_before_the_disk() {
    let (mut editor, other) = (Editor::start(""), "r%C3%A8gles%20a.game");
    fs::write(editor.folder.path().join("règles a.game"), "\ndef limit = 1 + true\n").unwrap();
    let text = "import nim\nimport \"règles a.game\"\nprint limit, Nim\n";
    let found = editor.open("main.game", text);
    assert_eq!(found[0]["range"], range(1, 7, 22));
    assert!(says(&found[0]["message"], "règles a.game:2:"), "{found}");
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], editor.uri(other));
    assert_eq!(editor.ask("definition", "main.game", position(text, "limit"))["range"], range(1, 4, 9));

    assert_eq!(editor.open(other, "def limit = 1\n"), json!([]));
    assert_eq!(editor.diagnostics("main.game"), json!([]));
    let declared = editor.ask("definition", "main.game", position(text, "limit"));
    assert_eq!(declared, json!({"uri": editor.uri(other), "range": range(0, 4, 9)}));

    // `main.game` has never been saved.
    editor.change(other, json!({"text": "import \"main.game\"\n"}));
    assert!(says(&editor.checked()[0]["message"], "circle"));

    let declared = editor.ask("definition", "main.game", position(text, "Nim"));
    let library = fs::read_to_string(declared["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    assert_eq!(declared["range"]["start"], position(&library, "Nim("));
}

#[test]
fn hovers_show_declarations_types_and_documentation() {
    let mut editor = Editor::start("");
    assert_eq!(editor.open("coins.game", COINS), json!([]));
    let expectations: [(&str, &[&str]); 11] = [
        ("coins and", &["var coins: 0..=start", "variable of `Coins`", "Type: `0..=5`", "What is left."]),
        ("n <=", &["n in 1..=2", "parameter of `take`", "Type: `1..=2`"]),
        ("rest =", &["local name", "Type: `-2..=4`"]),
        ("half(m)", &["def half(m)", "Gives `rational`"]),
        ("m / 2", &["Type: `1..=2`"]),
        ("p\n}", &["Type: `player`"]),
        ("take(1)", &["move take(n in 1..=2)", "Takes some."]),
        ("Coins\nassert", &["game Coins(start = 5)", "Take turns."]),
        ("wins", &["def wins(p)", "Gives `bool`", "has a winning strategy"]),
        ("len", &["len(domain)", "built in", "The number of elements."]),
        ("players", &["keyword", "Lists the players"]),
    ];
    let check = |editor: &mut Editor, (words, expected): (&str, &[&str])| {
        // On a busy machine a hover may be answered before the types are known.
        let hovers = std::iter::repeat_with(|| editor.ask("hover", "coins.game", position(COINS, words)));
        let hovers: Vec<_> = hovers
            .take(30)
            .scan(false, |is_done, hover| {
                let is_whole = expected.iter().all(|it| says(&hover["contents"]["value"], it));
                (!std::mem::replace(is_done, is_whole)).then_some((is_whole, hover))
            })
            .collect();
        assert!(hovers.last().unwrap().0, "{words}: {}", hovers[0].1);
    };
    expectations.into_iter().for_each(|expectation| check(&mut editor, expectation));
    editor.change("coins.game", json!({"text": COINS.replace("!= p", "!= (")}));
    assert_eq!(editor.checked().as_array().unwrap().len(), 1);
    check(&mut editor, expectations[0]);
}

#[test]
fn completion_works_in_a_file_that_does_not_parse() {
    let mut editor = Editor::start("");
    let text = COINS.replace("coins = rest", "coins = max(🎲, re").replace("use Coins", "import \"sub/");
    editor.open("coins.game", &text);
    let items = editor.ask("completion", "coins.game", range(9, 22, 22)["end"].take());
    let item = |label: &str| items.as_array().unwrap().iter().find(|item| item["label"] == label).expect(label);
    assert_eq!(item("rest")["textEdit"], json!({"range": range(9, 20, 22), "newText": "rest"}));
    assert_eq!(item("coins")["documentation"]["value"], "What is left.");
    assert!(item("rest")["sortText"].as_str() < item("reach")["sortText"].as_str());

    fs::create_dir(editor.folder.path().join("sub")).unwrap();
    ["sub/a.game", "sub/b.txt"].iter().for_each(|name| fs::write(editor.folder.path().join(name), "").unwrap());
    let items = editor.ask("completion", "coins.game", range(13, 12, 12)["end"].take());
    assert_eq!(
        (items.as_array().unwrap().len(), &items[0]["textEdit"]),
        (1, &json!({"range": range(13, 12, 12), "newText": "a.game"}))
    );
}

#[test]
fn formatting_replaces_the_lines_that_change() {
    let mut editor = Editor::start("");
    editor.open("a.game", "print 1\r\nprint  \"🎲\"\r\nprint 3\r\n");
    let lines = json!({"start": {"line": 1, "character": 0}, "end": {"line": 2, "character": 0}});
    assert_eq!(
        editor.ask("formatting", "a.game", Value::Null),
        json!([{"range": lines, "newText": "print \"🎲\"\r\n"}])
    );
    editor.change("a.game", json!({"text": COINS}));
    assert_eq!(editor.ask("formatting", "a.game", Value::Null), json!([]));
    editor.change("a.game", json!({"text": "print  ("}));
    assert_eq!(editor.ask("formatting", "a.game", Value::Null), Value::Null);
}

#[test]
fn an_endless_check_is_given_up_and_the_server_goes_on() {
    let mut editor = Editor::start("--timeout 0.3");
    let text = "let n = sum(x * y % 7 for x in 0..900000 for y in 0..900000)\nprint n\n";
    let found = editor.open("slow.game", text);
    assert!(says(&found[0]["message"], "limit"), "{found}");
    assert_eq!(editor.ask("definition", "slow.game", range(1, 6, 6)["end"].take())["range"], range(0, 4, 5));
}

#[test]
fn a_uri_is_kept_as_the_editor_spells_it() {
    let mut editor = Editor::start("");
    let uri = editor.uri("week [1] ü.game");
    editor.notify(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "version": 1, "text": "def a = 1\nprint a, b"}}),
    );
    assert_eq!(editor.diagnostics(&uri)[0]["range"]["start"], json!({"line": 1, "character": 9}));
    let place = json!({"textDocument": {"uri": uri}, "position": {"line": 1, "character": 6}});
    assert_eq!(editor.request("textDocument/definition", place)["result"]["uri"], uri);
}

#[test]
fn half_a_surrogate_pair_leaves_every_position_right() {
    let mut editor = Editor::start("");
    let uri = editor.uri("a.game");
    editor.notify(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "version": 1, "text": r#"print "😀", "\\ud800""#}}),
    );
    for (version, start, end, text) in [(2, 8, 9, ""), (3, 7, 7, r"\ude00x\ud83d"), (4, 12, 12, ", lost")] {
        let range = json!({"start": {"line": 0, "character": start}, "end": {"line": 0, "character": end}});
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"range": range, "text": "TEXT"}]});
        editor.send(&json!({"method": "textDocument/didChange", "params": params}).to_string().replace("TEXT", text));
    }
    let published = editor.wait_for(|message| message["params"]["version"] == 4);
    assert_eq!(published["params"]["diagnostics"][0]["range"]["start"]["character"], 14, "{published}");
}

#[test]
fn markdown_goes_only_to_an_editor_that_asks_for_it() {
    for (formats, kind, start) in [
        (json!(["markdown", "plaintext"]), "markdown", "```ludex\ngame Coins"),
        (json!(["plaintext"]), "plaintext", "game Coins"),
        (Value::Null, "plaintext", "game Coins"),
    ] {
        let mut editor = Editor::launch("");
        let completion = json!({"completionItem": {"documentationFormat": formats}});
        let capabilities = json!({"textDocument": {"hover": {"contentFormat": formats}, "completion": completion}});
        editor.request("initialize", json!({"capabilities": capabilities}));
        let uri = editor.uri("a.game");
        editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri, "version": 1, "text": COINS}}));
        let place = json!({"textDocument": {"uri": uri}, "position": {"line": 13, "character": 6}});
        let hover = editor.request("textDocument/hover", place.clone())["result"]["contents"].take();
        assert!(hover["kind"] == kind && hover["value"].as_str().unwrap().starts_with(start), "{hover}");
        let items = editor.request("textDocument/completion", place)["result"].take();
        let coins = items.as_array().unwrap().iter().find(|item| item["label"] == "Coins").unwrap();
        assert_eq!(coins["documentation"], json!({"kind": kind, "value": "Take turns."}));
    }
}
