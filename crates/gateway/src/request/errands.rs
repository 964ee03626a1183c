//! The arguments of the tools that act on the phone without touching its screen.

use phonegate_driver::{Adjustment, FolderPath, Location};
use serde::de::DeserializeOwned;

use super::{Arguments, Errand};

fn path(arguments: &mut Arguments) -> Result<FolderPath, String> {
    let path = arguments.text("path")?.ok_or("`path` is missing: give one inside phonegate's folder.")?;
    FolderPath::new(&path).map_err(|error| error.to_string())
}

pub(super) fn choice<T: DeserializeOwned>(
    arguments: &mut Arguments,
    name: &'static str,
    choices: &str,
) -> Result<Option<T>, String> {
    let chosen = arguments.word(name)?.map(|word| serde_json::from_value(word.to_lowercase().into()));
    chosen.transpose().map_err(|_| format!("`{name}` must be {choices}."))
}

pub(super) fn action(arguments: &mut Arguments) -> Result<String, String> {
    Ok(arguments.word("action")?.unwrap_or_default().to_lowercase())
}

pub(super) fn transfer(action: &str, arguments: &mut Arguments) -> Result<Errand, String> {
    match action {
        "pull" => path(arguments).map(Errand::Pull),
        "push" => path(arguments).map(Errand::Push),
        _ => Err("`action` must be list, pull or push.".into()),
    }
}

pub(super) fn app(arguments: &mut Arguments) -> Result<Errand, String> {
    let errand = match action(arguments)?.as_str() {
        "install" => return path(arguments).map(Errand::Install),
        "uninstall" => Errand::Uninstall,
        "stop" => Errand::Stop,
        "logs" => Errand::Logs,
        _ => return Err("`action` must be install, uninstall, stop or logs.".into()),
    };
    Ok(errand(arguments.words("app")?.ok_or("`app` is missing: give its name or id.")?))
}

pub(super) fn device(arguments: &mut Arguments) -> Result<Errand, String> {
    let location = match arguments.numbers("location", 2)?.as_deref() {
        None => None,
        Some(&[latitude, longitude]) if latitude.abs() <= 90.0 && longitude.abs() <= 180.0 => {
            Some(Location { latitude, longitude })
        }
        Some(_) => return Err("`location` must be [latitude, longitude], in degrees.".into()),
    };
    let orientation = choice(arguments, "rotation", "portrait or landscape")?;
    let appearance = choice(arguments, "appearance", "light or dark")?;
    // Beside another change, [0, 0] is a placeholder.
    let is_alone = orientation.is_none() && appearance.is_none();
    let location = location.filter(|place| is_alone || (place.latitude, place.longitude) != (0.0, 0.0));
    let adjustment = Adjustment { orientation, appearance, location };
    if adjustment == Adjustment::default() {
        return Err("Give `rotation`, `appearance` or `location`.".into());
    }
    Ok(Errand::Adjust(adjustment))
}
