//! Requests to the Contest API. They go to the one host: through no proxy, and after no redirect.

use std::io::{ErrorKind, Read};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::request::Builder;
use ureq::http::{Request, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error, Timeout};

use self::ApiErrorKind::{Busy, Refused, Unauthorized, Unreachable, Unreadable, Unsure};
use super::credentials::{Credentials, remedy};
use crate::host::{Outcome, note};
use crate::tools::loadtest::judge::quoted;

/// The judgements of a hundred thousand submissions fit.
pub const LONGEST_REPLY: u64 = 32 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const USUAL_PAUSE: Duration = Duration::from_secs(1);

pub struct Api {
    agent: Agent,
    credentials: Option<Credentials>,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApiErrorKind {
    /// No request was sent.
    Unreachable,
    /// 429: the request was not taken, and may be sent again after this long.
    Busy(Duration),
    /// 401.
    Unauthorized,
    /// Any other 3xx or 4xx.
    Refused,
    /// A 5xx, a time-out or a broken connection. The request may have been carried out.
    Unsure,
    /// The request was carried out, but the reply is too long or is not that of the API.
    Unreadable,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub kind: ApiErrorKind,
    message: String,
}

impl ApiError {
    /// How long to wait before a `GET` is repeated, if that could help.
    pub fn pause(&self) -> Option<Duration> {
        match self.kind {
            Busy(pause) => Some(pause),
            Unsure => Some(USUAL_PAUSE),
            _ => None,
        }
    }
}

impl Api {
    /// No request takes longer than `patience`.
    pub fn new(url: &str, patience: Duration) -> Outcome<Self> {
        // The URL is not shown, since it may hold a password.
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let refuse = |why: &str| Err(unable!("--clics: {why}"));
        let host = match uri.as_ref().and_then(Uri::host) {
            _ if url.contains('@') => return refuse(&format!("the URL must hold no credentials: {}", remedy())),
            Some(host) if !url.contains(['?', '#']) => host.trim_matches(['[', ']']),
            _ => return refuse("expected a URL such as https://HOST/api/v4/contests/ID, with no query"),
        };
        let credentials = Credentials::for_host(host)?;
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        if credentials.is_some() && !is_local && uri.as_ref().and_then(Uri::scheme_str) == Some("http") {
            note(format_args!("over http, anyone on the way to {host} can read the password"));
        }
        #[expect(deprecated, reason = "ring only lacks post-quantum key exchange, which no server requires")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography);
        let timeout = patience.min(LONGEST_WAIT);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            // On a connection that the server has just closed, a submission would be lost through no fault of its own.
            .max_idle_connections(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("stonemill/", env!("CARGO_PKG_VERSION")));
        Ok(Self { agent: config.build().new_agent(), credentials, timeout })
    }

    /// Makes the server's text safe to show in a report.
    pub fn quote(&self, text: &str) -> String {
        quoted(&self.credentials.as_ref().map_or(text.to_owned(), |credentials| credentials.redact(text)))
    }

    pub fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, ApiError> {
        self.request(url, None).map(|(reply, _)| reply)
    }

    fn authorized(&self, url: &str) -> Builder {
        let request = Request::builder().uri(url);
        self.credentials.iter().fold(request, |request, own| request.header(header::AUTHORIZATION, own.header()))
    }

    /// A reply that has no end, and so no time limit. `None` if the server does not give it.
    pub fn stream(&self, url: &str) -> Option<impl Read + use<>> {
        let request = self.agent.configure_request(self.authorized(url).body(()).ok()?).timeout_global(None).build();
        let reply = self.agent.run(request).ok().filter(|reply| reply.status().is_success())?;
        Some(reply.into_body().into_reader())
    }

    /// A `POST` if there is a `body`. Also returns the time on the server's clock.
    pub fn request<T: DeserializeOwned>(&self, url: &str, body: Option<&str>) -> Result<(T, SystemTime), ApiError> {
        let (text, date) = self.exchange(url, body)?;
        serde_json::from_slice(&text).map(|reply| (reply, date)).map_err(|error| ApiError {
            kind: Unreadable,
            message: format!("the reply is not the Contest API's: {}", self.quote(&error.to_string())),
        })
    }

    /// Returns the text of a successful reply, and its date.
    fn exchange(&self, url: &str, body: Option<&str>) -> Result<(Vec<u8>, SystemTime), ApiError> {
        let request = self.authorized(url).header(header::ACCEPT, "application/json");
        let sent = match body {
            Some(body) => {
                let post = request.method("POST").header(header::CONTENT_TYPE, "application/json");
                post.body(body).map(|post| self.agent.run(post))
            }
            None => request.body(()).map(|get| self.agent.run(get)),
        };
        let mut reply = sent.map_err(Error::Http).flatten().map_err(|error| self.failed(error))?;
        let field = |name| Some(reply.headers().get(name)?.to_str().ok()?.to_owned());
        let [date, retry, location] = [header::DATE, header::RETRY_AFTER, header::LOCATION].map(field);
        let date = date.and_then(|date| httpdate::parse_http_date(&date).ok()).unwrap_or_else(SystemTime::now);
        let status = reply.status();
        let text = reply.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec();
        if status.is_success() {
            return Ok((text.map_err(|error| self.failed(error))?, date));
        }
        let said = serde_json::from_slice::<Value>(&text.unwrap_or_default()).unwrap_or_default();
        let said = said["message"].as_str().map(|message| format!(": {}", self.quote(message))).unwrap_or_default();
        let (kind, advice) = match status.as_u16() {
            401 if self.credentials.is_none() => (Unauthorized, format!(": no credentials were given: {}", remedy())),
            401 => (Unauthorized, ": the credentials were refused".to_owned()),
            429 => {
                let pause = retry.and_then(|retry| {
                    let until = || httpdate::parse_http_date(&retry).ok()?.duration_since(date).ok();
                    retry.parse::<u32>().ok().map(|seconds| Duration::from_secs(seconds.into())).or_else(until)
                });
                (Busy(pause.unwrap_or(USUAL_PAUSE).max(USUAL_PAUSE / 10)), String::new())
            }
            300..400 => {
                let target = self.quote(&location.unwrap_or_default());
                (Refused, format!(": the redirect to \"{target}\" is not followed"))
            }
            400..500 => (Refused, said),
            _ => (Unsure, said),
        };
        Err(ApiError { kind, message: format!("HTTP {status}{advice}") })
    }

    fn failed(&self, error: Error) -> ApiError {
        let (kind, message) = match error {
            Error::BodyExceedsLimit(_) => (Unreadable, "the reply is over the limit of 32 MiB".to_owned()),
            Error::Timeout(Timeout::Resolve | Timeout::Connect) | Error::HostNotFound | Error::ConnectionFailed => {
                (Unreachable, error.to_string())
            }
            Error::Timeout(_) => (Unsure, format!("no reply within {}", humantime::format_duration(self.timeout))),
            Error::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                (Unreachable, format!("{error} (SSL_CERT_FILE names a certificate authority to trust)"))
            }
            Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => (Unreachable, error.to_string()),
            _ => (Unsure, error.to_string()),
        };
        ApiError { kind, message: self.quote(&message) }
    }
}
