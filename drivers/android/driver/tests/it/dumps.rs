//! Saved dumps.

use phonegate_android::inspect;
use phonegate_driver::Error;
use phonegate_screen::{MAX_DEPTH, MAX_NODES, Role, Screen, Size, States};
use proptest::{prelude::*, test_runner::RngSeed};

fn dump(nodes: &str) -> String {
    format!(
        "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"1\"><node \
         class=\"android.widget.FrameLayout\" package=\"my.app\" bounds=\"[0,0][2000,1000]\">{nodes}</node></hierarchy>"
    )
}

fn words(screen: &Screen) -> String {
    screen.elements.iter().map(|element| format!("{} {}\n", element.label, element.value)).collect()
}

#[test]
fn noise_quotes_references_and_odd_bounds_read_like_any_other() {
    let xml = dump(
        r#"<node class='android.widget.Button' text='Say "hi" &#128512;&#10;&amp; go' resource-id='my.app:id/go'
             clickable='true' enabled='false' bounds='[0,0][100,50]'/>
           <node text="no area" bounds="[0,0][0,0]"/><node text="inverted" bounds="[90,900][10,100]"/>
           <node text="false" bounds="[0,60][100,90]"/>
           <node class="android.widget.EditText" text="hunter2" password="true" bounds="[0,100][100,150]"/>"#,
    );
    let screen = inspect(xml.as_bytes()).unwrap();
    assert_eq!((screen.app.id.as_str(), screen.size, screen.rotation), ("my.app", Size::new(2000, 1000), 1));
    let [button, text, password] = &screen.elements[..] else { panic!("{screen:?}") };
    assert_eq!((button.role, &*button.label, &*button.id), (Role::Button, "Say \"hi\" 😀\n& go", "go"));
    assert_eq!((button.states, &*text.label), (States::CLICKABLE | States::DISABLED, "false"));
    assert_eq!((password.role, password.states, &*password.value), (Role::Input, States::SECURE, ""));

    let noisy = format!("java.io.IOException: x\r\n\tat a.B.<init>(B.java:1)\r\n{xml}UI hierchary dumped to: /dev/tty");
    let from_powershell: Vec<u8> = format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [noisy.into_bytes(), format!("\u{feff}{xml}").into_bytes(), from_powershell] {
        assert_eq!(inspect(&variant).unwrap(), screen);
    }
}

#[test]
fn what_is_no_dump_is_quoted() {
    let error = inspect(b"ERROR: could not get idle state.\n").unwrap_err();
    assert!(error.to_string().ends_with("it holds \"ERROR: could not get idle state.\""), "{error}");
    assert!(inspect(b"").unwrap_err().to_string().ends_with("it holds nothing"));
    assert_eq!(inspect(b"<hierarchy rotation='0'/>").unwrap().elements, []);
}

#[test]
fn limits_are_exact_and_named() {
    let wide = |count: usize| inspect(dump(&"<node/>".repeat(count - 1)).as_bytes());
    let deep = |depth: usize| inspect(dump(&("<node>".repeat(depth - 1) + &"</node>".repeat(depth - 1))).as_bytes());
    assert!(wide(MAX_NODES).is_ok() && deep(MAX_DEPTH).is_ok());
    assert!(matches!(wide(MAX_NODES + 1), Err(Error::Unsupported(limit)) if limit.contains("20000 nodes")));
    assert!(matches!(deep(MAX_DEPTH + 1), Err(Error::Unsupported(limit)) if limit.contains("512 levels")));
}

#[phonegate_corpus::needed]
#[test]
fn real_captures_lose_no_visible_text() {
    let files = std::fs::read_dir(phonegate_corpus::folder!().join("android/screens")).unwrap();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() != "png") {
        let text = std::fs::read_to_string(&path).unwrap();
        if !text.contains("<hierarchy") {
            assert!(inspect(text.as_bytes()).unwrap_err().to_string().contains("FileNotFoundException"));
            continue;
        }
        let screen = inspect(text.as_bytes()).unwrap();
        assert!(screen.app.id.contains('.') && !screen.elements.is_empty(), "{}", path.display());
        let said = words(&screen);
        for tag in text.split("</hierarchy>").next().unwrap().split('<') {
            let attribute = |name: &str| Some(tag.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0);
            let Some(bounds) = attribute("bounds") else { continue };
            let edges: Vec<i32> = bounds.split(['[', ']', ',']).filter_map(|edge| edge.parse().ok()).collect();
            if edges[0] < edges[2] && edges[1] < edges[3] && attribute("password") != Some("true") {
                let texts = ["text", "content-desc"].into_iter().filter_map(attribute);
                for word in texts.flat_map(str::split_whitespace).filter(|word| !word.contains('&')) {
                    assert!(said.contains(word), "{} lost {word:?} at {bounds}", path.display());
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_in_a_field_reads_back(text in "[ -~\n\té中😀]{1,40}", as_numbers: bool) {
        let escape = |c: char| if as_numbers || "<>&\"\n\t".contains(c) { format!("&#{};", c as u32) } else { c.into() };
        let escaped: String = text.chars().map(escape).collect();
        let xml = dump(&format!(r#"<node class="android.widget.EditText" text="{escaped}" bounds="[0,0][9,9]"/>"#));
        prop_assert_eq!(&inspect(xml.as_bytes()).unwrap().elements[0].value, &text);
    }

    #[test]
    fn a_dump_cut_anywhere_is_never_a_screen(cut in any::<prop::sample::Index>(), edges: [i32; 4]) {
        let [left, top, right, bottom] = edges;
        let xml = dump(&format!(r#"<node text="中" clickable="true" bounds="[{left},{top}][{right},{bottom}]"/>"#));
        prop_assert!(inspect(xml.as_bytes()).is_ok());
        prop_assert!(matches!(inspect(&xml.as_bytes()[..cut.index(xml.len())]), Err(Error::InvalidArgument(_))));
    }
}

#[test]
fn a_dump_that_says_whether_a_hint_shows_is_believed() {
    let read = |attributes: &str| {
        let field =
            format!(r#"<node class="android.widget.EditText" text="Name" {attributes} bounds="[0,0][90,90]"/>"#);
        let field = phonegate_android::inspect(format!("<hierarchy>{field}</hierarchy>").as_bytes())
            .unwrap()
            .elements
            .remove(0);
        [field.label, field.value]
    };
    assert_eq!(read(r#"showing-hint="true""#), ["Name", ""]);
    assert_eq!(read(r#"hint="Name" showing-hint="false""#), ["Name", "Name"]);
}
