//! Starts the real binary on loopback and talks to it. The benchmarks use this too.
#![allow(dead_code)]

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const TOKEN: &str = "a-token-for-the-tests";
pub const BINARY: &str = env!("CARGO_BIN_EXE_classpulse");
const PATIENCE: Duration = Duration::from_secs(60);

/// A folder for one device's files. Commands run in it, and its database is `class.db`.
pub struct Device(pub tempfile::TempDir);

impl Device {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap_or_default()).into()
    }

    /// Whether the text is anywhere in the database's files.
    pub fn holds(&self, text: &str) -> bool {
        ["class.db", "class.db-wal", "class.db-shm"]
            .iter()
            .any(|name| self.read(name).contains(text))
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command
            .env("CLASSPULSE_HOME", self.0.path())
            .env("CLASSPULSE_TOKEN", TOKEN)
            .env("LC_ALL", "C");
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(BINARY, arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must fail with status 1, and gives its standard error.
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(BINARY, arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn export(&self) -> Vec<Value> {
        let lines = self.run(&["export", "--db", "class.db"]);
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn serve(&self, extra: &[&str]) -> Server {
        self.start(self.command(BINARY, &[&SERVE[..], extra].concat()))
    }

    /// Starts a server. Its standard error goes to the file `log`.
    pub fn start(&self, mut command: Command) -> Server {
        let log = File::create(self.path("log")).unwrap();
        let mut process = Process(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut lines =
            BufReader::new(process.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut last_word = |start: &str| {
            let line = lines.find(|line| line.starts_with(start));
            line.unwrap_or_else(|| panic!("{}", self.read("log")))
                .rsplit(' ')
                .next()
                .unwrap()
                .to_owned()
        };
        // The printed links may name another host, so only the socket's own address is used.
        let address: std::net::SocketAddr = last_word("Listening").parse().unwrap();
        assert!(address.ip().is_loopback());
        let link = last_word("Teacher");
        let teacher = Client::new(&format!("http://{address}"))
            .with("Authorization", &format!("Bearer {TOKEN}"));
        Server { process, link: link[link.find("/enter/").unwrap()..].into(), teacher }
    }
}

pub const SERVE: [&str; 5] = ["serve", "--db", "class.db", "--listen", "127.0.0.1:0"];

/// A child that is killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A running server, which acts as a client that has the token.
pub struct Server {
    pub process: Process,
    /// The path of the teacher's one-time link.
    pub link: String,
    teacher: Client,
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.teacher
    }
}

impl Server {
    /// Stops it as a service manager would.
    pub fn stop(mut self) {
        terminate(self.process.0.id());
        assert!(self.process.0.wait().unwrap().success());
    }
}

pub fn terminate(process: u32) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill {process}")]).status().unwrap().success()
    );
}

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    pub base: String,
    headers: Vec<(String, String)>,
}

pub type Response = ureq::http::Response<ureq::Body>;

impl Client {
    fn new(base: &str) -> Self {
        let settings =
            ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        // With a global time limit, ureq would start a thread for every request.
        let settings = settings
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(10 * PATIENCE))
            .input_buffer_size(16 << 10)
            .output_buffer_size(16 << 10);
        Self { agent: settings.build().into(), base: base.into(), headers: Vec::new() }
    }

    /// A client with no token, and its own connections.
    pub fn stranger(&self) -> Self {
        Self::new(&self.base)
    }

    /// The same client, with its own connections.
    pub fn another(&self) -> Self {
        Self { headers: self.headers.clone(), ..self.stranger() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    /// `route` is a method and a path, as in `GET /api/room`.
    pub fn attempt(&self, route: &str, body: &Value) -> Result<Response, ureq::Error> {
        let (method, path) = route.split_once(' ').unwrap();
        let request =
            ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.base));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        match method {
            "GET" | "HEAD" | "DELETE" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(if body.is_null() {
                String::new()
            } else {
                body.to_string()
            })?),
        }
    }

    pub fn call(&self, route: &str, body: Value) -> (u16, Value) {
        let response = self.attempt(route, &body).unwrap();
        let status = response.status().as_u16();
        let bytes = response.into_body().into_with_config().limit(u64::MAX).read_to_vec().unwrap();
        (
            status,
            serde_json::from_slice(&bytes)
                .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
        )
    }

    pub fn ok(&self, route: &str, body: Value) -> Value {
        let (status, reply) = self.call(route, body);
        assert_eq!(status, 200, "{route}: {reply}");
        reply
    }

    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    /// The error code of a request that must be refused.
    pub fn refused(&self, route: &str, body: Value) -> String {
        let (status, reply) = self.call(route, body);
        assert!(status >= 400, "{route}: {reply}");
        reply["error"].as_str().unwrap_or_default().into()
    }

    /// Posts as a bridge, and gives the message's sequence number.
    pub fn relay(&self, id: &str, author: &str, text: &str) -> i64 {
        self.ok("POST /api/messages", json!({ "id": id, "author": author, "text": text }))["sequence"].as_i64().unwrap()
    }

    pub fn edit(&self, sequence: i64, edit: Value) {
        self.ok(&format!("PATCH /api/lessons/current/messages/{sequence}"), edit);
    }

    pub fn listed(&self, key: &str) -> Vec<Value> {
        self.get("/api/messages")
            .as_array()
            .unwrap()
            .iter()
            .map(|message| message[key].clone())
            .collect()
    }

    pub fn start_lesson(&self) {
        self.ok("POST /api/lessons", json!({ "title": "Algebra", "date": "2026-03-02 08:00" }));
    }

    /// Joins as a student, and gives the ticket.
    pub fn join(&self) -> Value {
        self.ok("POST /api/join", json!({ "code": self.get("/api/room")["code"] }))["ticket"]
            .clone()
    }

    /// The name and data of each server-sent event.
    pub fn events(&self, path: &str) -> impl Iterator<Item = (String, Value)> + Send + use<> {
        let response = self.attempt(&format!("GET {path}"), &Value::Null).unwrap();
        assert_eq!(response.status(), 200);
        let mut lines =
            BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok);
        std::iter::from_fn(move || {
            let name = lines.find_map(|line| line.strip_prefix("event: ").map(String::from))?;
            Some((name, serde_json::from_str(lines.next()?.strip_prefix("data: ")?).ok()?))
        })
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn project_file(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().into()
}
