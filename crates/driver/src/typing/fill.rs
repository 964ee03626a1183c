//! Filling a field through its cursor. A tree tells neither where that is, nor always a hint from
//! text, so both are learnt from what the field reads after a key.

use async_trait::async_trait;
use unicode_segmentation::UnicodeSegmentation;

use super::{Landed, only_formats, quote, reads_otherwise};
use crate::{Error, Result, Typing};

/// How often the text is entered before the cursor is given up on.
const TRIES: usize = 3;

/// The focused field, before anything is typed.
#[derive(Debug, Clone, Default)]
pub struct Field {
    pub reads: String,
    /// Texts that read as an empty field, because the tree takes them for its hint.
    pub hints: Vec<String>,
    /// The tree may give an empty field's hint as its text, unmarked.
    pub may_read_hint: bool,
    /// [`Editor::go_to_end`] is likely to stop short.
    pub cursor_may_stray: bool,
    /// Any character could complete a code, so none is tried out in it.
    pub is_code_box: bool,
    /// It goes on taking keys after it has left the tree.
    pub may_leave_tree: bool,
}

/// The keys of a focused field.
#[async_trait]
pub trait Editor: Send {
    /// At the cursor.
    async fn enter(&mut self, text: &str) -> Result<()>;

    async fn backspace(&mut self, presses: usize) -> Result<()>;

    /// Removes a text of at most `length` characters, wherever the cursor is in it.
    async fn empty(&mut self, length: usize) -> Result<()>;

    /// `ahead` is how many characters were seen to follow the cursor, or 0.
    async fn go_to_end(&mut self, ahead: usize) -> Result<()>;

    /// The first reading that is `wanted`, or the last one in time. `None` when the field is gone.
    async fn read_until(&mut self, wanted: &(dyn for<'a> Fn(&'a str) -> bool + Sync)) -> Result<Option<String>>;

    /// Whether something other than the tree says that this is the field's hint.
    async fn knows_as_hint(&mut self, _reading: &str) -> bool {
        false
    }
}

/// Enters the text and checks it. It does not press Enter.
pub async fn fill(editor: &mut dyn Editor, field: Field, typing: &Typing) -> Result<Landed> {
    let mut filling = Filling { editor, field, append: typing.append };
    match typing.text.as_str() {
        "" if typing.append => Ok(Landed::Exactly),
        "" => filling.clear().await,
        text => filling.write(text).await,
    }
}

struct Filling<'a> {
    editor: &'a mut dyn Editor,
    field: Field,
    append: bool,
}

impl Field {
    fn hides(&self, text: &str) -> bool {
        self.hints.iter().any(|hint| only_formats(text, hint))
    }

    /// Whether the field could read as if it held `text`, while it is empty.
    fn looks_like(&self, text: &str) -> bool {
        self.hides(text) || (self.may_read_hint && only_formats(text, &self.reads))
    }

    /// `is_proven` once the field was seen to take the start of this text.
    fn landed(&self, text: &str, append: bool, now: &str, is_proven: bool) -> Option<Landed> {
        let kept = if append { self.reads.as_str() } else { "" };
        let wanted = [kept, text].concat();
        if now.is_empty() {
            return (self.hides(&wanted) && (is_proven || !kept.is_empty())).then_some(Landed::LikeItsHint);
        }
        if now == self.reads && !is_proven && (append || self.looks_like(text)) {
            // Some fields leave a last space out of their value.
            return Landed::of(&wanted, now).filter(|_| text.trim().is_empty() && !self.may_read_hint);
        }
        Landed::of(&wanted, now).or_else(|| Landed::of(text, now).filter(|_| self.may_read_hint))
    }
}

impl Filling<'_> {
    async fn clear(&mut self) -> Result<Landed> {
        let old = self.field.reads.clone();
        let may_hold = if old.is_empty() { self.field.hints.as_slice() } else { std::slice::from_ref(&old) };
        let Some(length) = may_hold.iter().map(|text| text.chars().count()).max() else { return Ok(Landed::Exactly) };
        self.editor.empty(length).await?;
        let Some(now) = self.editor.read_until(&|now| now.is_empty() || !old.contains(now)).await? else {
            return self.gone();
        };
        if now.is_empty() {
            return Ok(Landed::Exactly);
        }
        if self.field.may_read_hint
            && (self.editor.knows_as_hint(&now).await || self.try_key(&now).await?.is_some_and(|held| held.is_empty()))
        {
            return Ok(Landed::ShowsHint(now));
        }
        Err(reads_otherwise(&now))
    }

    async fn write(&mut self, text: &str) -> Result<Landed> {
        let is_careful = self.field.looks_like(text) || (self.append && self.field.cursor_may_stray);
        let (lead, rest) = if is_careful { split_lead(text) } else { (text, "") };
        if self.append {
            self.editor.go_to_end(0).await?;
        } else if !self.field.reads.is_empty() {
            self.empty_for(text, rest.is_empty()).await?;
        }
        let Some(mut now) = self.place(lead, rest.is_empty()).await? else {
            if self.field.may_leave_tree && !rest.is_empty() {
                self.editor.enter(rest).await?;
            }
            return self.gone();
        };
        let mut is_proven = false;
        if !rest.is_empty() {
            if now.is_empty() || now == self.field.reads {
                return Err(self.miss(&now));
            }
            self.editor.enter(rest).await?;
            let (field, append) = (&self.field, self.append);
            let read = self.editor.read_until(&|now| field.landed(text, append, now, true).is_some()).await?;
            let Some(whole) = read else { return self.gone() };
            // In a run of one letter, the first looks the same wherever it lands.
            let old = self.field.reads.clone();
            if append
                && insertion(&old, &whole).is_some_and(|(added, ahead)| added.len() <= text.len() && !ahead.is_empty())
                && self.field.landed(text, append, &whole, true).is_none()
            {
                self.take_back(text, &old, whole).await?;
                return Err(cursor_stuck());
            }
            (now, is_proven) = (whole, true);
        } else if self.field.looks_like(text) && (now.is_empty() || now == self.field.reads) {
            is_proven = self.try_key(&now).await?.is_some_and(|held| only_formats(text, &held));
        }
        self.field.landed(text, self.append, &now, is_proven).ok_or_else(|| self.miss(&now))
    }

    /// Where the new text will read as the old one did, the field is seen to change in between.
    async fn empty_for(&mut self, text: &str, is_one_piece: bool) -> Result<()> {
        let old = self.field.reads.clone();
        self.editor.empty(old.chars().count()).await?;
        if is_one_piece && self.field.looks_like(text) {
            self.field.reads = self.editor.read_until(&|now| now != old).await?.unwrap_or(old);
        }
        Ok(())
    }

    /// Enters `piece` until it is neither inside the old text nor beside text that should be gone.
    async fn place(&mut self, piece: &str, is_whole: bool) -> Result<Option<String>> {
        for tries_left in (0..TRIES).rev() {
            self.editor.enter(piece).await?;
            let (field, append) = (&self.field, self.append);
            let is_in = |now: &str| field.landed(piece, append, now, false).is_some();
            let has_begun = |now: &str| !is_whole && append && !now.is_empty() && now != field.reads;
            let read = self.editor.read_until(&|now| is_in(now) || has_begun(now)).await?;
            let Some(now) = read.clone().filter(|now| !is_in(now)) else { return Ok(read) };
            // What read as an empty field may turn out to have been text.
            let unseen = field.hints.iter().find(|hint| field.reads.is_empty() && insertion(hint, &now).is_some());
            let old = unseen.unwrap_or(&field.reads).clone();
            let was_unseen = unseen.is_some();
            match insertion(&old, &now) {
                Some(_) if !append && was_unseen && tries_left > 0 => self.editor.empty(now.chars().count()).await?,
                Some((added, ahead)) if append && !ahead.is_empty() && added.len() <= piece.len() => {
                    self.take_back(piece, &old, now.clone()).await?;
                    if tries_left > 0 {
                        self.editor.go_to_end(ahead.graphemes(true).count()).await?;
                    }
                }
                found => {
                    if found.is_some() && append {
                        self.field.reads = old;
                    }
                    return Ok(Some(now));
                }
            }
        }
        Err(cursor_stuck())
    }

    /// A backspace takes a cluster or a part of one, so counting clusters never reaches the old text.
    async fn take_back(&mut self, piece: &str, old: &str, mut now: String) -> Result<()> {
        let restored = if self.field.hints.iter().any(|hint| hint == old) { "" } else { old };
        while now != restored {
            let Some((added, _)) = insertion(old, &now) else { return Err(reads_otherwise(&now)) };
            self.editor.backspace(added.graphemes(true).count().min(piece.graphemes(true).count())).await?;
            match self.editor.read_until(&|now| now == restored).await? {
                Some(after) if after.len() < now.len() => now = after,
                after => return Err(reads_otherwise(&after.unwrap_or(now))),
            }
        }
        Ok(())
    }

    /// What a field that `reads` so really holds: a key replaces a hint, and joins a text. The key
    /// is deleted again. `None` when the field took none.
    async fn try_key(&mut self, reads: &str) -> Result<Option<String>> {
        if self.field.is_code_box {
            return Ok(None);
        }
        let is_telling = |key: &&str| *key != reads && !self.field.hides(key);
        let keys = [["1", "2"], ["x", "y"]].map(|alike| alike.into_iter().find(is_telling));
        for key in keys.into_iter().flatten() {
            self.editor.enter(key).await?;
            let now = self.editor.read_until(&|now| now != reads).await?.ok_or_else(key_stayed)?;
            if now == reads {
                continue;
            }
            self.editor.backspace(1).await?;
            if self.editor.read_until(&|now| now == reads).await?.as_deref() != Some(reads) {
                return Err(key_stayed());
            }
            // A mask may have dressed the key up.
            let is_alone = now.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(key)
                && (reads.is_empty() || !now.contains(reads));
            return Ok(Some(if is_alone { "" } else { now.strip_suffix(key).unwrap_or(&now) }.into()));
        }
        Ok(None)
    }

    fn gone(&self) -> Result<Landed> {
        if self.field.may_leave_tree {
            return Ok(Landed::Unread);
        }
        Err(Error::Uncertain(
            "the field went away while the text was typed, and Enter was not pressed. Read the screen".into(),
        ))
    }

    fn miss(&self, now: &str) -> Error {
        if now != self.field.reads && !now.is_empty() {
            return reads_otherwise(now);
        }
        Error::Uncertain(format!(
            "the text did not reach the field, which reads {}. Nothing was submitted. The keyboard may be holding \
             the letters as a composition, or the field takes no keys",
            quote(now)
        ))
    }
}

fn cursor_stuck() -> Error {
    Error::Uncertain(
        "the cursor would not go to the end of the field's text, so nothing was added. Type the whole text without \
         `append`"
            .into(),
    )
}

fn key_stayed() -> Error {
    Error::Uncertain("a key that tested the field may have stayed in it. Nothing was submitted. Read the screen".into())
}

/// After the first character that shows.
fn split_lead(text: &str) -> (&str, &str) {
    let shown = text.grapheme_indices(true).find(|(_, cluster)| !cluster.trim().is_empty());
    text.split_at(shown.map_or(text.len(), |(at, cluster)| at + cluster.len()))
}

/// If `now` is `old` with something put in: that, and the least of `old` that can follow it.
fn insertion<'a>(old: &'a str, now: &'a str) -> Option<(&'a str, &'a str)> {
    let head: usize = old.chars().zip(now.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    let ahead = &old[head..];
    now[head..].strip_suffix(ahead).filter(|added| !added.is_empty()).map(|added| (added, ahead))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A field whose cursor cannot be moved, and whose tree gives `hint` as its text while it is empty.
    struct Stuck {
        head: String,
        tail: &'static str,
        hint: &'static str,
    }

    impl Stuck {
        async fn fill(&mut self, text: &str, append: bool, is_code_box: bool) -> Result<Landed> {
            let reads = self.read_until(&|_| true).await?.unwrap_or_default();
            let field = Field { reads, may_read_hint: true, is_code_box, ..Field::default() };
            fill(self, field, &Typing { text: text.into(), field: None, append, submit: false }).await
        }
    }

    #[async_trait]
    impl Editor for Stuck {
        async fn enter(&mut self, text: &str) -> Result<()> {
            self.head += text;
            Ok(())
        }

        async fn backspace(&mut self, presses: usize) -> Result<()> {
            (0..presses).for_each(|_| _ = self.head.pop());
            Ok(())
        }

        async fn empty(&mut self, length: usize) -> Result<()> {
            self.backspace(length).await
        }

        async fn go_to_end(&mut self, _ahead: usize) -> Result<()> {
            Ok(())
        }

        async fn read_until(&mut self, _wanted: &(dyn for<'a> Fn(&'a str) -> bool + Sync)) -> Result<Option<String>> {
            let text = [&self.head, self.tail].concat();
            Ok(Some(if text.is_empty() { self.hint.into() } else { text }))
        }
    }

    #[tokio::test]
    async fn text_that_cannot_get_to_the_end_is_taken_back() {
        for text in [" today", " t", "e\u{301}👍🏽"] {
            let mut field = Stuck { head: "one".into(), tail: " two", hint: "" };
            let outcome = field.fill(text, true, false).await;
            assert!(matches!(&outcome, Err(Error::Uncertain(why)) if why.contains("nothing was added")), "{outcome:?}");
            assert_eq!(field.head, "one");
        }
        let mut run = Stuck { head: "xx".into(), tail: "xx", hint: "" };
        let field = Field { reads: "xxxx".into(), cursor_may_stray: true, ..Field::default() };
        let outcome =
            fill(&mut run, field, &Typing { text: "xy".into(), field: None, append: true, submit: false }).await;
        assert_eq!((outcome, &*run.head), (Err(cursor_stuck()), "xx"));
    }

    #[tokio::test]
    async fn a_key_tells_a_hint_from_text_that_stayed() {
        for hint in ["Find a recipe", "soup", "1"] {
            let mut field = Stuck { head: "soup".into(), tail: "", hint };
            assert_eq!(field.fill("", false, false).await, Ok(Landed::ShowsHint(hint.into())));
            assert_eq!(field.head, "");
        }
        for tail in [" kg", "%"] {
            let mut field = Stuck { head: "25".into(), tail, hint: "" };
            assert_eq!(field.fill("", false, false).await, Err(reads_otherwise(tail)));
        }
        let mut code_box = Stuck { head: "7".into(), tail: "", hint: "-" };
        assert_eq!(code_box.fill("", false, true).await, Err(reads_otherwise("-")));
    }
}
