//! What a step would do.

use std::hash::{DefaultHasher, Hash, Hasher};

use phonegate_screen::{App, Rect, Role, Screen, States, shortened};
use serde::Serialize;

use crate::scene::Scene;
use crate::step::scheme;
use crate::touch::Touched;
use crate::{Category, Context, Kind, Policy, Step, codes};

const MAX_TARGET_CHARS: usize = 300;
const CALL_SCHEMES: [&str; 6] = ["tel", "telprompt", "callto", "sip", "facetime", "facetime-audio"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Target {
    /// A control's label or identifier, an app's name, a link or a path. Codes are masked.
    pub label: String,
    pub bounds: Option<Rect>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Classification {
    /// Everything that the step does, with the main kind first. Never empty.
    pub kinds: Vec<Kind>,
    /// The app that it acts in or on; its id is empty when there is none.
    pub app: App,
    pub target: Option<Target>,
    /// For a payment, the amounts on the screen, with the target's own first.
    pub amounts: Vec<String>,
}

impl Classification {
    pub fn kind(&self) -> Kind {
        self.kinds.first().copied().unwrap_or(Kind::Ordinary)
    }
}

/// What the person agreed to. It compares equal, within one run, while that is still what would happen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Policy {
    /// What a step would do, before any rule is applied.
    pub fn classify(&self, context: &Context<'_>, screen: &Screen, step: &Step<'_>) -> Classification {
        self.examine(context, screen, step).0
    }

    /// Take one when a card opens and another after Allow: if they differ, the approval is stale.
    pub fn fingerprint(&self, context: &Context<'_>, screen: &Screen, step: &Step<'_>) -> Fingerprint {
        let (found, touched) = self.examine(context, screen, step);
        let mut hasher = DefaultHasher::new();
        (&found.kinds, &found.app.id, found.target.as_ref().map(|target| &target.label)).hash(&mut hasher);
        if step.is_input() {
            Scene::new(&self.words, screen, Category::Other, None).prices().hash(&mut hasher);
            for one in &touched {
                let checked = one.element.map(|element| element.states.contains(States::CHECKED));
                (one.label, checked, one.element.map(|element| (&element.id, &element.row))).hash(&mut hasher);
            }
            // What Send sends, and to whom, is in the fields.
            for field in screen.elements.iter().filter(|element| element.role == Role::Input) {
                field.value.hash(&mut hasher);
            }
        }
        Fingerprint(hasher.finish())
    }

    /// The classification, and everything that the step touches.
    pub(crate) fn examine<'a>(
        &'a self,
        context: &Context<'a>,
        screen: &'a Screen,
        step: &Step<'_>,
    ) -> (Classification, Vec<Touched<'a>>) {
        if let Some(found) = self.without_screen(context, step) {
            return (found, Vec::new());
        }
        let under = step.ends().and_then(|(from, _)| screen.under(from).min_by_key(|element| element.bounds.area()));
        let window = under.or_else(|| screen.focused_input()).map_or("", |element| element.app.as_str());
        let app = self.acting_app(context, screen, window);
        let category = self.category(self.site_on(screen).as_ref().unwrap_or(&app));
        let scene = Scene::new(&self.words, screen, category, context.intent);
        let effects = scene.effects_of(step);

        let mut kinds: Vec<Kind> = effects.iter().flat_map(|effect| &effect.kinds).copied().collect();
        if let Step::Tap(at) | Step::LongPress(at) = *step
            && !kinds.contains(&Kind::Payment)
            && let Some(mended) = scene.mended(at)
        {
            // A step that already asks can only turn out to be a payment.
            let is_open = kinds.is_empty();
            let effects = Scene::new(&self.words, &mended, category, None).effects_of(step);
            let found = effects.into_iter().flat_map(|effect| effect.kinds);
            kinds.extend(found.filter(|&kind| is_open || kind == Kind::Payment));
        }
        kinds.sort();
        kinds.dedup();
        if kinds.is_empty() {
            kinds.push(Kind::Ordinary);
        }
        let main = effects.iter().find(|effect| kinds.first().is_some_and(|kind| effect.kinds.contains(kind)));
        let target = main.or(effects.first()).map(|effect| {
            let Touched { element, label, bounds, .. } = &effect.touched;
            let name: &str = if label.is_empty() { element.map_or("", |element| element.id.as_str()) } else { label };
            Target { label: self.target_label(name), bounds: Some(*bounds) }
        });
        let mut amounts = if kinds.contains(&Kind::Payment) { scene.prices() } else { Vec::new() };
        amounts.sort_by_key(|amount| !target.as_ref().is_some_and(|target| target.label.contains(amount.as_str())));
        (Classification { kinds, app, target, amounts }, effects.into_iter().map(|effect| effect.touched).collect())
    }

    /// `None` for input, which is judged by what it lands on.
    fn without_screen(&self, context: &Context<'_>, step: &Step<'_>) -> Option<Classification> {
        let app = step.app().map(|app| context.named(app)).unwrap_or_default();
        let (kinds, label) = match *step {
            Step::OpenLink { url, .. } if scheme(url).is_some_and(|scheme| CALL_SCHEMES.contains(&scheme.as_str())) => {
                (vec![Kind::Call, Kind::OpenLink], url)
            }
            Step::OpenLink { url, .. } => (vec![Kind::OpenLink], url),
            Step::Install { path, .. } => (vec![Kind::Install], path),
            Step::WriteFile { path } => (vec![Kind::WriteFile], path),
            Step::Uninstall(app) | Step::ClearData(app) => (vec![Kind::Delete], app.name_or_id()),
            Step::StopApp(app) => (vec![Kind::Commit], app.name_or_id()),
            Step::SetPermissions(app) => (vec![Kind::Settings], app.name_or_id()),
            Step::Surroundings(_) => (vec![Kind::Settings], ""),
            Step::ReadLogs(_) => (vec![Kind::ReadLogs], app.name_or_id()),
            Step::Launch(app) => (vec![Kind::Ordinary], app.name_or_id()),
            Step::Device => (vec![Kind::Ordinary], ""),
            Step::Tap(_)
            | Step::LongPress(_)
            | Step::Swipe { .. }
            | Step::Drag(_)
            | Step::Pinch(_)
            | Step::Type { .. }
            | Step::Key(_) => return None,
        };
        let target = (!label.is_empty()).then(|| Target { label: self.target_label(label), bounds: None });
        Some(Classification { kinds, app, target, amounts: Vec::new() })
    }

    fn target_label(&self, label: &str) -> String {
        shortened(&codes::masked(&self.words, label), MAX_TARGET_CHARS).into_owned()
    }
}
