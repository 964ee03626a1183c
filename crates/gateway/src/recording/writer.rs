//! Putting a recording on disk. It holds a thread only while it writes, and an encoder only while pictures come.

use std::error::Error;

use phonegate_driver::Picture;
use phonegate_media::{Bitmap, Passed, Recorder, VideoEncoder};
use tokio::sync::mpsc::Receiver;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

pub(super) enum Material {
    Video(Vec<Passed>),
    Still(Picture, Instant),
}

struct Writer {
    recorder: Recorder,
    encoder: VideoEncoder,
}

/// Ends the recording when the queue closes, or at the first error.
pub(super) async fn write(
    recorder: Recorder,
    mut queue: Receiver<Material>,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let (mut writer, mut written) = (Writer { recorder, encoder: VideoEncoder::default() }, Ok(()));
    while written.is_ok()
        && let Some(material) = writer.next(&mut queue).await
    {
        (written, writer) = spawn_blocking(move || (writer.add(material), writer)).await?;
    }
    let finished = spawn_blocking(move || writer.recorder.finish(Instant::now()).map(drop)).await?;
    Ok(written.and(finished)?)
}

impl Writer {
    async fn next(&mut self, queue: &mut Receiver<Material>) -> Option<Material> {
        if let Ok(material) = timeout(VideoEncoder::REST_AFTER, queue.recv()).await {
            return material;
        }
        self.encoder.rest();
        queue.recv().await
    }

    fn add(&mut self, material: Material) -> phonegate_media::Result<()> {
        match material {
            Material::Video(passed) => self.recorder.write(passed),
            Material::Still(picture, taken) => {
                let picture = Bitmap::decode(&picture.bytes)?;
                let packet = self.encoder.encode(&picture, taken, self.recorder.wants_key_frame())?;
                self.recorder.write(packet.map(Passed::Packet))
            }
        }
    }
}
