//! Every word of the pages, in English and German. Each `{}` takes a value, in the same order.

macro_rules! words {
    ($($name:ident: $english:literal, $german:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Word {
            $($name),*
        }

        impl Word {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn texts(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$name => ($english, $german)),*
                }
            }
        }
    };
}

words! {
    // The frame
    LanguageName: "English", "Deutsch";
    ThousandsMark: ",", ".";
    DecimalMark: ".", ",";
    Quoted: "“{}”", "„{}“";
    SkipToContent: "Skip to the content", "Zum Inhalt springen";
    Menu: "Menu", "Menü";
    Entries: "Entries", "Einträge";
    Proposals: "Proposals", "Vorschläge";
    Changes: "Changes", "Änderungen";
    Context: "Context", "Kontext";
    Manual: "Manual", "Handbuch (englisch)";
    Search: "Search", "Suche";
    SignOut: "Sign out", "Abmelden";
    Cancel: "Cancel", "Abbrechen";

    // Signing in
    SignIn: "Sign in", "Anmelden";
    SignInLead: "Read, review and edit the rules that your team's agents follow.",
        "Lies, prüfe und bearbeite die Regeln, nach denen eure Agenten arbeiten.";
    YourToken: "Your token", "Dein Token";
    TokenSource: "No token yet? Whoever runs this server makes you one with {}. It is the same token that connects your agent.",
        "Noch kein Token? Wer diesen Server betreibt, erstellt dir eines mit {}. Es ist dasselbe Token, mit dem du deinen Agenten verbindest.";
    WrongToken: "That token is wrong, expired or revoked.",
        "Dieses Token ist falsch, abgelaufen oder widerrufen.";
    TokensUnreadable: "The server cannot read its list of tokens. Tell whoever runs it.",
        "Der Server kann seine Token-Liste nicht lesen. Sag der Person Bescheid, die ihn betreibt.";
    SignInEnded: "Your sign-in has ended. Nothing has been saved yet, and what you typed is still here.",
        "Deine Anmeldung ist abgelaufen. Noch ist nichts gespeichert, und deine Eingaben sind noch da.";
    SignInAndGoOn: "Sign in and continue", "Anmelden und fortfahren";
    YourText: "Your text", "Dein Text";

    // Consent
    Connect: "Connect a client", "Anwendung verbinden";
    WhoAsks: "Who asks", "Wer fragt";
    OwnName: "The client chose this name itself.", "Diesen Namen hat die Anwendung selbst gewählt.";
    AnswerGoesTo: "The answer goes to", "Die Antwort geht an";
    LocalProgram: "a program on your own computer ({})", "ein Programm auf deinem Computer ({})";
    LocalApp: "an app on your own computer", "eine App auf deinem Computer";
    ItMay: "As far as your token allows, it may", "Soweit dein Token es erlaubt, darf sie";
    MayWrite: "read entries, and change them in your name", "Einträge lesen und in deinem Namen ändern";
    MayPropose: "read entries, and propose changes for a person to review",
        "Einträge lesen und Änderungen vorschlagen, die ein Mensch prüft";
    MayRead: "only read entries", "Einträge nur lesen";
    ConsentCaution: "Allow this only if you started it yourself just now. The client never sees your token.",
        "Erlaube das nur, wenn du es gerade selbst gestartet hast. Die Anwendung bekommt dein Token nie zu sehen.";
    Allow: "Allow", "Erlauben";
    Deny: "Deny", "Ablehnen";
    AlreadyAnswered: "Already answered", "Bereits beantwortet";
    AlreadyAllowed: "You have allowed this request, and that stands. To end the connection, disconnect it in the client or have your token revoked.",
        "Du hast diese Anfrage erlaubt, und dabei bleibt es. Um die Verbindung zu beenden, trenne sie in der Anwendung oder lass dein Token widerrufen.";
    AlreadyDenied: "You have denied this request, and that stands. To connect after all, start again in the client.",
        "Du hast diese Anfrage abgelehnt, und dabei bleibt es. Um dich doch zu verbinden, beginne in der Anwendung von vorn.";
    ContinueToClient: "Continue to the client", "Weiter zur Anwendung";
    CannotApprove: "This request cannot be approved", "Diese Anfrage lässt sich nicht erlauben";
    UnknownClient: "This server does not know the client. Remove the connection there, and add it again.",
        "Dieser Server kennt die Anwendung nicht. Entferne dort die Verbindung und füge sie neu hinzu.";
    ForeignRedirect: "The answer would go to an address that the client did not register. Start again in the client.",
        "Die Antwort ginge an eine Adresse, die die Anwendung nicht registriert hat. Beginne in der Anwendung von vorn.";

    // The list and the search
    SharedDocuments: "Shared documents", "Gemeinsame Dokumente";
    SharedSkills: "Shared skills", "Gemeinsame Skills";
    ProjectDocuments: "Project {}: documents", "Projekt {}: Dokumente";
    ProjectSkills: "Project {}: skills", "Projekt {}: Skills";
    Archive: "Archive", "Archiv";
    NoEntries: "There are no entries yet.", "Es gibt noch keine Einträge.";
    SkillTag: "skill", "Skill";
    CoreTag: "core", "Kern";
    NoteTag: "unreviewed note", "ungeprüfte Notiz";
    ArchivedTag: "archived", "archiviert";
    UnreadableTag: "unreadable", "nicht lesbar";
    SearchHint: "Type up to {} characters. Quotes make a phrase.",
        "Gib bis zu {} Zeichen ein. Anführungszeichen suchen den genauen Wortlaut.";
    Found: "{} found for “{}”", "{} Treffer für „{}“";
    BestFound: "The best {} for “{}”", "Die besten {} Treffer für „{}“";
    NothingFound: "Nothing found. Try fewer words, or other ones.",
        "Nichts gefunden. Versuch es mit weniger oder anderen Wörtern.";

    // An entry
    Entry: "Entry", "Eintrag";
    Content: "Content", "Inhalt";
    Source: "Source", "Quelltext";
    Files: "Files", "Dateien";
    History: "History", "Verlauf";
    Details: "Details", "Angaben";
    Outline: "On this page", "Auf dieser Seite";
    Updated: "Updated {} · {} · revision {}", "Geändert am {} · {} · Revision {}";
    Replaced: "Replaced {} · {} · revision {}", "Ersetzt am {} · {} · Revision {}";
    EarlierVersion: "This is an earlier version.", "Dies ist eine frühere Fassung.";
    CurrentVersion: "Show the current version", "Aktuelle Fassung anzeigen";
    EmptyText: "There is no text here yet.", "Hier steht noch kein Text.";
    NotShown: "This file is not text, so it is not shown.",
        "Diese Datei ist kein Text und wird deshalb nicht angezeigt.";
    Download: "Download", "Herunterladen";

    // Writing
    NewDocument: "New document", "Neues Dokument";
    NewSkill: "New skill", "Neuer Skill";
    NewFile: "New text file", "Neue Textdatei";
    Edit: "Edit", "Bearbeiten";
    Editing: "Edit {}", "{} bearbeiten";
    Title: "Title", "Titel";
    Description: "Description", "Beschreibung";
    DescriptionHint: "Agents decide by this when to read the entry.",
        "Daran erkennen Agenten, wann sie den Eintrag lesen sollen.";
    Id: "Id", "Kennung";
    IdHint: "Leave it empty to have it made from the title. It cannot be changed later.",
        "Bleibt sie leer, entsteht sie aus dem Titel. Sie lässt sich später nicht ändern.";
    Format: "Format", "Dateiformat";
    Project: "Project", "Projekt";
    ProjectHint: "Without a project, the entry is shared by all.",
        "Ohne Projekt gilt der Eintrag für alle.";
    Core: "Core", "Kerndokument";
    CoreHint: "Every agent gets a core document with its context, unasked.",
        "Ein Kerndokument bekommt jeder Agent ungefragt mit seinem Kontext.";
    Archived: "Archived", "Archiviert";
    ArchivedHint: "An archived entry leaves the context and the search. Nothing is deleted.",
        "Ein archivierter Eintrag verschwindet aus Kontext und Suche. Gelöscht wird nichts.";
    FileName: "File name", "Dateiname";
    FileNameHint: "For example references/colors.md", "Zum Beispiel references/farben.md";
    Summary: "What changed, and why?", "Was ändert sich, und warum?";
    SummaryHint: "One sentence for the history.", "Ein Satz für den Verlauf.";
    Save: "Save", "Speichern";
    Propose: "Propose", "Vorschlagen";
    WillBeProposed: "Your change becomes a proposal. Agents get it once a person has accepted it.",
        "Deine Änderung wird ein Vorschlag. Agenten bekommen sie erst, wenn ein Mensch sie angenommen hat.";
    Preview: "Preview", "Vorschau";
    NotSavedYet: "This is a preview. Nothing has been saved yet.",
        "Dies ist eine Vorschau. Noch ist nichts gespeichert.";
    BackToText: "Back to the text, to save it", "Zurück zum Text und zum Speichern";
    NoDifference: "The text is the same.", "Der Text ist unverändert.";
    InvalidText: "This file is not valid text. What can be read of it follows; compare the downloads for the rest.",
        "Diese Datei ist kein gültiger Text. Es folgt, was sich davon lesen lässt; den Rest zeigen nur die heruntergeladenen Dateien.";
    UnchangedLines: "{} unchanged lines", "{} unveränderte Zeilen";
    NoLineEnd: "no line end", "ohne Zeilenende";
    TheirChanges: "What was saved meanwhile", "Was inzwischen gespeichert wurde";
    BothShown: "Your text is below, as you typed it. Take over what you want to keep: saving now replaces the saved version, which stays in the history.",
        "Unten steht dein Text, wie du ihn eingegeben hast. Übernimm, was bleiben soll: Speichern ersetzt jetzt die gespeicherte Fassung, die im Verlauf erhalten bleibt.";
    Upload: "Upload", "Hochladen";
    UploadFile: "Upload an image or another file", "Bild oder andere Datei hochladen";
    ChooseFile: "File, up to 1 MiB", "Datei, bis 1 MiB";
    Replace: "Replace", "Ersetzen";
    ReplaceFile: "Replace {}", "{} ersetzen";
    UploadNameHint: "Leave it empty to keep the file's own name, in the folder assets.",
        "Bleibt er leer, behält die Datei ihren Namen und kommt in den Ordner assets.";
    Saved: "Saved.", "Gespeichert.";
    Merged: "Saved, and merged with what someone else saved meanwhile.",
        "Gespeichert und mit dem zusammengeführt, was inzwischen jemand anderes gespeichert hat.";
    Unchanged: "Everything is saved. There was nothing more to change.",
        "Alles ist gespeichert. Es gab nichts weiter zu ändern.";
    Proposed: "Your proposal now waits for a person to review it.",
        "Dein Vorschlag wartet jetzt darauf, dass ihn jemand prüft.";

    // Changes
    ByOn: "by {} on {}", "von {} am {}";
    AcceptedBy: "accepted by {}", "angenommen von {}";
    Unnamed: "an unnamed writer", "unbekannt";
    ByHand: "someone editing the server's files", "jemandem direkt auf dem Server";
    Created: "Created", "Angelegt";
    Edited: "Edited", "Bearbeitet";
    FileAdded: "File added", "Datei hinzugefügt";
    FileChanged: "File changed", "Datei geändert";
    DetailsChanged: "Details changed", "Angaben geändert";
    Restored: "Restored", "Wiederhergestellt";
    Store: "The server's data", "Die Daten des Servers";
    Erased: "Something was erased for good", "Etwas wurde endgültig gelöscht";
    LinesChanged: "Lines added: {}, removed: {}", "Zeilen hinzugefügt: {}, entfernt: {}";
    InContext: "in the context", "im Kontext";
    FieldChanged: "{} changed from {} to {}", "{} von {} zu {} geändert";
    NoValue: "(none)", "(leer)";
    MadeCore: "Made a core document", "Zum Kerndokument gemacht";
    NoLongerCore: "No longer a core document", "Kein Kerndokument mehr";
    MovedToArchive: "Moved to the archive", "Ins Archiv verschoben";
    BackFromArchive: "Brought back from the archive", "Aus dem Archiv zurückgeholt";
    Gap: "Something changed here that is not on record. Who did it, and when, is unknown.",
        "Hier wurde etwas geändert, das nicht aufgezeichnet ist. Von wem und wann, ist unbekannt.";
    NoBeginning: "The record begins here. The entry came with the server, or was put there by hand.",
        "Hier beginnt die Aufzeichnung. Der Eintrag kam mit dem Server oder wurde von Hand abgelegt.";
    VersionLost: "The text of this change is no longer kept.",
        "Der Text dieser Änderung ist nicht mehr vorhanden.";
    Damaged: "Damaged records that are left out here: {}", "Beschädigte Aufzeichnungen, die hier fehlen: {}";
    Change: "Change", "Änderung";
    ToEntry: "Open the entry", "Eintrag öffnen";
    ShowChange: "Show the whole change", "Ganze Änderung anzeigen";
    VersionBefore: "The version before", "Die Fassung davor";
    Before: "Before", "Vorher";
    After: "After", "Nachher";
    Older: "Older changes", "Ältere Änderungen";
    Newest: "Back to the newest", "Zurück zu den neuesten";
    NoChanges: "No changes to show.", "Keine Änderungen vorhanden.";
    Person: "Person", "Von wem";
    All: "All", "Alle";
    OnlyCore: "Core documents only", "Nur Kerndokumente";
    Filter: "Filter", "Filtern";

    // Undoing
    TakeBack: "Take back", "Zurücknehmen";
    TakeBackHint: "This takes back this one change, and keeps all later ones.",
        "Das nimmt nur diese eine Änderung zurück. Alle späteren bleiben erhalten.";
    TakeBackSummary: "Taken back: {}", "Zurückgenommen: {}";
    TakeBackCreation: "Nothing is ever deleted, so this moves the entry to the archive.",
        "Gelöscht wird nie etwas, daher kommt der Eintrag ins Archiv.";
    CannotTakeBack: "A later change touches the same passage, so this one cannot be taken back alone. Edit the entry, or restore the version before.",
        "Eine spätere Änderung betrifft dieselbe Stelle, daher lässt sich diese nicht einzeln zurücknehmen. Bearbeite den Eintrag oder stelle die Fassung davor wieder her.";
    Restore: "Restore", "Wiederherstellen";
    RestoreHint: "Restoring changes the current version like this. The history keeps both.",
        "Das Wiederherstellen ändert die aktuelle Fassung wie folgt. Der Verlauf behält beide.";
    RestoreSummary: "Restored version {}", "Fassung {} wiederhergestellt";

    // Review
    ProposalsLead: "No agent gets these changes until a person accepts them.",
        "Kein Agent bekommt diese Änderungen, bevor ein Mensch sie annimmt.";
    Proposal: "Proposal", "Vorschlag";
    AddedFile: "New file", "Neue Datei";
    NoProposals: "No proposal is waiting.", "Es wartet kein Vorschlag.";
    Decided: "Recently decided", "Zuletzt entschieden";
    ProposedBy: "Proposed by {} on {}", "Vorgeschlagen von {} am {}";
    Accept: "Accept", "Annehmen";
    Reject: "Reject", "Ablehnen";
    Reason: "Reason, if you reject it", "Grund, falls du ablehnst";
    ReasonHint: "Whoever proposed the change can read this.",
        "Wer die Änderung vorgeschlagen hat, kann das lesen.";
    WasAccepted: "Accepted by {} on {}", "Angenommen von {} am {}";
    WasRejected: "Rejected by {} on {}", "Abgelehnt von {} am {}";
    Accepted: "Accepted. The change is now in effect.", "Angenommen. Die Änderung gilt ab jetzt.";
    Rejected: "Rejected. Nothing was changed.", "Abgelehnt. Es wurde nichts geändert.";
    UnreviewedText: "Nobody has reviewed this note's text, and with this change agents get all of it:",
        "Den Text dieser Notiz hat niemand geprüft, und mit dieser Änderung bekommen Agenten ihn ganz:";
    CannotAccept: "This proposal no longer fits the entry, and cannot be accepted. Reject it and ask for a new one.",
        "Dieser Vorschlag passt nicht mehr zum Eintrag und lässt sich nicht annehmen. Lehne ihn ab und bitte um einen neuen.";
    PrivateKeyTag: "private key", "privater Schlüssel";
    ProviderKeyTag: "API key", "API-Schlüssel";
    InvisibleTag: "invisible characters", "unsichtbare Zeichen";
    PrivateKey: "The text holds a private key. Every reader gets it and the history keeps it: replace the key, and have it erased from the server.",
        "Der Text enthält einen privaten Schlüssel. Alle Lesenden bekommen ihn, und der Verlauf behält ihn: Tausche den Schlüssel aus und lass ihn vom Server löschen.";
    ProviderKey: "The text holds what looks like an API key. Every reader gets it and the history keeps it: replace the key, and have it erased from the server.",
        "Der Text enthält offenbar einen API-Schlüssel. Alle Lesenden bekommen ihn, und der Verlauf behält ihn: Tausche den Schlüssel aus und lass ihn vom Server löschen.";
    Invisible: "The text holds invisible characters, which can hide instructions for agents. They are marked here.",
        "Der Text enthält unsichtbare Zeichen, in denen sich Anweisungen an Agenten verstecken lassen. Sie sind hier markiert.";

    // The context
    ContextLead: "What agents are given before they start work.",
        "Was Agenten bekommen, bevor sie mit der Arbeit beginnen.";
    SharedOnly: "Shared only", "Nur Gemeinsames";
    Skills: "Skills", "Umfang der Skills";
    SkillsInFull: "Skills in full", "Skills vollständig";
    SkillsAsIndex: "Skills as an index", "Skills als Verzeichnis";
    MostRoom: "What takes the most room", "Was am meisten Platz braucht";
    AllOthers: "{} more", "{} weitere";
    Brief: "The brief", "Die Kurzfassung";
    BriefHint: "What an agent loads first: {} · pages: {}", "Was ein Agent zuerst lädt: {} · Seiten: {}";
    WholeText: "The whole text", "Der ganze Text";
    WholeTextHint: "{} bytes · entries: {} · revision {}", "{} Bytes · Einträge: {} · Revision {}";
    LeftOut: "{} is missing from the context, because its file cannot be read. Agents get this warning too.",
        "{} fehlt im Kontext, weil sich die Datei nicht lesen lässt. Auch Agenten bekommen diese Warnung.";

    // What went wrong
    Refused: "Refused", "Abgewiesen";
    NotPossible: "That did not work", "Das hat nicht geklappt";
    NotFound: "Not found", "Nicht gefunden";
    ToEntries: "To the entries", "Zu den Einträgen";
    ForOperator: "Technical cause:", "Technische Ursache:";
    ForeignForm: "This form was sent from another site.",
        "Dieses Formular wurde von einer fremden Website gesendet.";
    BrokenForm: "The form arrived incomplete, and nothing was saved. Go back, and send it again.",
        "Das Formular kam unvollständig an, und nichts wurde gespeichert. Geh zurück und sende es noch einmal.";
    FormTooLarge: "That is too large: a text or a file can have 1 MiB. Nothing was saved. Go back to find what you typed.",
        "Das ist zu groß: Ein Text oder eine Datei darf 1 MiB haben. Nichts wurde gespeichert. Geh zurück, dort stehen deine Eingaben noch.";
    SignInFirst: "You are not signed in, and nothing was saved. Sign in in another tab, then reload this page to send the form again.",
        "Du bist nicht angemeldet, und nichts wurde gespeichert. Melde dich in einem anderen Tab an und lade dann diese Seite neu, um das Formular noch einmal zu senden.";
    NoSuchPage: "There is no such page. The link may be incomplete.",
        "Diese Seite gibt es nicht. Vielleicht ist der Link unvollständig.";
    NoFileChosen: "Choose a file to upload.", "Wähle eine Datei zum Hochladen aus.";
    BadId: "“{}” will not do. Use up to {} small letters from a to z, digits and hyphens, and begin with a letter or a digit.",
        "„{}“ geht nicht. Erlaubt sind bis zu {} Kleinbuchstaben von a bis z, Ziffern und Bindestriche, am Anfang aber kein Bindestrich.";
    BadPath: "“{}” will not do as a file's name. Use a name such as references/colors.md.",
        "„{}“ geht nicht als Dateiname. Nimm einen Namen wie references/farben.md.";
    BadJson: "This entry must be valid JSON, and the text is not.",
        "Dieser Eintrag muss gültiges JSON sein, und der Text ist es nicht.";
    Blank: "Please fill this in.", "Bitte fülle dieses Feld aus.";
    TooLong: "That is {} characters, and the limit is {}.", "Das sind {} Zeichen, erlaubt sind {}.";
    TooLarge: "That is {} bytes, and the limit is {}. Shorten or split it.",
        "Das sind {} Bytes, erlaubt sind {}. Kürze den Inhalt oder teile ihn auf.";
    FolderFull: "The skill is full: it can have {} files, with {} in all.",
        "Der Skill ist voll: Er darf {} Dateien mit zusammen {} haben.";
    NotText: "This file is not text, so it can only be replaced by an upload.",
        "Diese Datei ist kein Text und lässt sich nur durch Hochladen ersetzen.";
    IdTaken: "There already is an entry with the id {}. Choose another id.",
        "Es gibt schon einen Eintrag mit der Kennung {}. Wähle eine andere.";
    IdArchived: "An archived entry has the id {}. Choose another id, or bring that entry back.",
        "Ein archivierter Eintrag hat die Kennung {}. Wähle eine andere oder hole ihn aus dem Archiv zurück.";
    IdUnavailable: "The id {} is not available. Choose another.",
        "Die Kennung {} ist nicht verfügbar. Wähle eine andere.";
    FileExists: "There already is a file of this name. Choose another name, or open that file to change it.",
        "Eine Datei mit diesem Namen gibt es schon. Wähle einen anderen Namen oder öffne die Datei, um sie zu ändern.";
    ChangedMeanwhile: "Someone else changed the same thing meanwhile, so nothing was saved.",
        "Jemand anderes hat inzwischen dieselbe Stelle geändert, daher wurde nichts gespeichert.";
    DetailsBothShown: "Your entries are below. Saving now replaces what was saved meanwhile:",
        "Unten stehen deine Eingaben. Speichern ersetzt jetzt, was inzwischen gespeichert wurde:";
    WritesOff: "Changes are turned off on this server.", "Auf diesem Server sind Änderungen abgeschaltet.";
    ReadOnly: "Your token can only read.", "Mit deinem Token kannst du nur lesen.";
    OutsideProjects: "Your token can change entries only in these projects: {}.",
        "Mit deinem Token kannst du nur Einträge in diesen Projekten ändern: {}.";
    OnlyProposes: "Your token can only propose changes.",
        "Mit deinem Token kannst du Änderungen nur vorschlagen.";
    HoldsToken: "The text holds a valid token of this server, which every reader would get. Take it out, and save again.",
        "Der Text enthält ein gültiges Token dieses Servers, das alle Lesenden bekämen. Entferne es und speichere noch einmal.";
    TooManyProposals: "You can have {} waiting proposals, with {} in all. Ask someone to review them first.",
        "Du kannst {} offene Vorschläge mit zusammen {} haben. Bitte zuerst jemanden, sie zu prüfen.";
    AlreadyAccepted: "{} has already accepted this proposal.", "{} hat diesen Vorschlag bereits angenommen.";
    AlreadyRejected: "{} has already rejected this proposal.", "{} hat diesen Vorschlag bereits abgelehnt.";
    NotAsShown: "The entry changed while you were looking, so nothing was saved. Please look again.",
        "Der Eintrag hat sich inzwischen geändert, daher wurde nichts gespeichert. Bitte sieh noch einmal hin.";
    OtherRefusal: "The server refused this, and nothing was saved.",
        "Der Server hat das abgewiesen, und nichts wurde gespeichert.";
    UnknownEntry: "There is no entry with the id {}.", "Es gibt keinen Eintrag mit der Kennung {}.";
    DidYouMean: "Did you mean {}?", "Meintest du {}?";
    UnknownFile: "There is no file {}.", "Die Datei {} gibt es nicht.";
    UnknownRevision: "This version is not in the history.", "Diese Fassung steht nicht im Verlauf.";
    UnknownProposal: "There is no such proposal.", "Diesen Vorschlag gibt es nicht.";
    Busy: "The server is busy, perhaps with a backup, and nothing was saved. Try again in a moment.",
        "Der Server ist gerade beschäftigt, vielleicht mit einer Sicherung, und nichts wurde gespeichert. Versuch es gleich noch einmal.";
    DiskFull: "The server's disk is full, and nothing was saved. Tell whoever runs the server.",
        "Der Speicher des Servers ist voll, und nichts wurde gespeichert. Sag der Person Bescheid, die ihn betreibt.";
    InDoubt: "The server's disk failed while saving. Look in the history to see whether your change arrived.",
        "Beim Speichern gab es einen Fehler auf dem Server. Sieh im Verlauf nach, ob deine Änderung angekommen ist.";
    Overtaken: "Your version is in the history, but someone edited the file on the server at the same moment, and their text is now in effect.",
        "Deine Fassung steht im Verlauf, aber im selben Moment hat jemand die Datei auf dem Server bearbeitet, und dieser Text gilt jetzt.";
    Unreadable: "This entry's file cannot be read, so agents do not get it. Its history is still here. Tell whoever runs the server.",
        "Die Datei dieses Eintrags lässt sich nicht lesen, daher bekommen Agenten ihn nicht. Sein Verlauf ist noch da. Sag der Person Bescheid, die den Server betreibt.";
    StorageFault: "The server has trouble with its files. Tell whoever runs it.",
        "Der Server hat ein Problem mit seinen Dateien. Sag der Person Bescheid, die ihn betreibt.";
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::Word;

    #[test]
    fn every_word_has_both_languages_and_names_no_tool() {
        for word in Word::ALL {
            let (english, german) = word.texts();
            assert!(!english.is_empty() && !german.is_empty(), "{word:?}");
            assert_ne!(english, german, "{word:?} is not translated");
            let values = |text: &str| text.matches("{}").count();
            assert_eq!(values(english), values(german), "{word:?}");
            assert!(
                !format!("{english}{german}").contains("design_"),
                "{word:?}"
            );
        }
    }

    /// A capitalised word between tags or in a label of a template has missed the table.
    #[test]
    fn no_template_has_words_of_its_own() {
        let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web");
        let view = fs::read_dir(web.join("view")).unwrap();
        let files = view.map(|file| file.unwrap().path());
        let others = ["consent.rs", "controls.rs", "page.rs", "sign_in.rs"];
        for file in files.chain(others.map(|name| web.join(name))) {
            let source = fs::read_to_string(&file).unwrap();
            for opening in [">", "label=\"", "placeholder=\"", "title=\"", "alt=\""] {
                for rest in source.split(opening).skip(1) {
                    let is_prose = rest.starts_with(char::is_uppercase);
                    assert!(!is_prose, "{file:?}: {:?}", rest.lines().next());
                }
            }
        }
    }
}
