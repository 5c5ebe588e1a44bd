//! Connections: how many, how slow, and how they end.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use super::api::Api;
use super::routes::router;
use crate::metrics::count;
use crate::signal::termination;

/// How many surplus connections at a time are told why they are closed.
const REFUSALS: usize = 32;
const REFUSAL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\n\
    content-type: application/json\r\ncontent-length: 33\r\n\r\n{\"reason\":\"too many connections\"}";
const LINGER: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 128 << 10;

/// Serves until a signal comes or a thread ends, then lets the requests under way finish.
pub async fn serve(listener: std::net::TcpListener, api: Arc<Api>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut signal = std::pin::pin!(termination()?);
    tracing::info!("listening on http://{}", listener.local_addr()?);

    let routes = router(api.clone());
    let [seats, refusals] =
        [api.config.max_connections, REFUSALS].map(|room| Arc::new(Semaphore::new(room)));

    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut signal => break,
            () = api.stop.requested() => break,
        };
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept"))
        else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(seat) = seats.clone().try_acquire_owned() else {
            count(&api.metrics.refused, "connections", 1);
            if let Ok(turn) = refusals.clone().try_acquire_owned() {
                tokio::spawn(async move { (timeout(LINGER, refuse(stream)).await, drop(turn)) });
            }
            continue;
        };
        let (api, routes) = (api.clone(), routes.clone());
        tokio::spawn(async move { (converse(stream, &api, routes).await, drop(seat)) });
    }
    tracing::info!("draining");
    drop(listener);
    api.stop.request();
    api.scheduler.close();
    let all_closed = seats.acquire_many(api.config.max_connections as u32);
    let _ = timeout(2 * api.config.client_timeout, all_closed).await;
    Ok(())
}

/// Serves one connection. Whatever fails here is one client's loss alone.
async fn converse(stream: TcpStream, api: &Api, routes: Router) -> io::Result<()> {
    let patience = api.config.client_timeout;
    stream.set_nodelay(true)?;
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(patience));
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(routes));
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = api.stop.requested() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            let _ = (&mut connection).await;
        }
    }
    let mut stream = connection.into_parts().io.into_inner();
    timeout(LINGER, linger(stream.as_mut().get_pin_mut().get_mut())).await?
}

async fn refuse(mut stream: TcpStream) -> io::Result<()> {
    stream.write_all(REFUSAL).await?;
    linger(&mut stream).await
}

/// Reads what the client still sends. Closing on unread bytes would reset the connection, and take
/// with it an early answer such as 401 or 413.
async fn linger(stream: &mut TcpStream) -> io::Result<()> {
    let _ = stream.shutdown().await;
    let mut unread = vec![0; 16 << 10];
    while stream.read(&mut unread).await? > 0 {}
    Ok(())
}
