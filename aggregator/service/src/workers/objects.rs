//! The object store, read from its leader alone.
//!
//! The client library would ask any replica, and one that lags has not heard of a fresh job's
//! input. It would also read through a consumer of its own, which a worker must not be allowed to
//! make: a consumer sends to any subject that its maker names.

use std::time::Duration;

use async_nats::jetstream::Context;
use async_nats::jetstream::object_store::{self, ObjectInfo, ObjectMetadata, ObjectStore};
use async_nats::jetstream::stream::Stream;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;

use super::link::{Result, find};

const BUCKET: &str = "hq";
/// Each chunk costs a round trip. In base64 this still fits NATS's default message limit.
const CHUNK_BYTES: usize = 512 << 10;

pub struct Objects {
    store: ObjectStore,
    stream: Stream,
    chunk_bytes: usize,
}

impl Objects {
    /// Makes the store if it is missing.
    pub async fn open(context: &Context, max_age: Duration, max_payload: usize) -> Result<Self> {
        let store = match context.get_object_store(BUCKET).await {
            Ok(store) => store,
            Err(_) => {
                let config =
                    object_store::Config { bucket: BUCKET.into(), max_age, ..<_>::default() };
                context.create_object_store(config).await?
            }
        };
        let stream = context.get_stream(format!("OBJ_{BUCKET}")).await?;
        let objects = Self { store, stream, chunk_bytes: CHUNK_BYTES.min(max_payload / 2) };
        // A user who may not read learns it now, and not by failing every job.
        objects.has("none").await?;
        Ok(objects)
    }

    pub async fn has(&self, name: &str) -> Result<bool> {
        Ok(self.info(name).await?.is_some())
    }

    pub async fn put(&self, name: &str, mut bytes: &[u8]) -> Result<()> {
        let about = ObjectMetadata { chunk_size: Some(self.chunk_bytes), ..name.into() };
        self.store.put(about, &mut bytes).await?;
        Ok(())
    }

    pub async fn get(&self, name: &str, most_bytes: u64) -> Result<Vec<u8>> {
        let info = self.info(name).await?.ok_or("a job's object is not in the store")?;
        if info.size as u64 > most_bytes {
            return Err(format!("a job's object has more than {} MiB", most_bytes >> 20).into());
        }
        let (chunks, mut bytes, mut from) = (chunk_subject(&info), Vec::new(), 1);
        while bytes.len() < info.size {
            let chunk = self.stream.get_first_raw_message_by_subject(&chunks, from).await?;
            bytes.extend_from_slice(&chunk.payload);
            from = chunk.sequence.saturating_add(1);
        }
        Ok(bytes)
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        if let Some(info) = self.info(name).await? {
            self.stream.purge().filter(info_subject(name)).await?;
            self.stream.purge().filter(chunk_subject(&info)).await?;
        }
        Ok(())
    }

    async fn info(&self, name: &str) -> Result<Option<ObjectInfo>> {
        let Some(message) = find(&self.stream, &info_subject(name)).await? else { return Ok(None) };
        let info: ObjectInfo = serde_json::from_slice(&message.payload)?;
        Ok((!info.deleted).then_some(info))
    }
}

fn info_subject(name: &str) -> String {
    format!("$O.{BUCKET}.M.{}", URL_SAFE.encode(name))
}

fn chunk_subject(info: &ObjectInfo) -> String {
    format!("$O.{BUCKET}.C.{}", info.nuid)
}
