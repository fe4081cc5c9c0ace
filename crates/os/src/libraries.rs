//! The libraries, resources and devices that can be opened, and the names of their calls.
//!
//! One that every Amiga has opens even if none of its calls is there, so that a program is stopped
//! at the call, by name, rather than giving up without a word.

use blitbob_blitter::ChipAddr;

use crate::layout::LIBRARIES;

const ROOM: u32 = 0x1000;
pub(crate) const TABLE_BYTES: u32 = ROOM / 2;

/// A name, the distance of its first named call below the base, and the calls from there on, six
/// bytes apart. Snapshots hold the bases, so new ones go at the end.
const ALL: [(&str, u32, &str); 30] = [
    ("exec.library", 30, EXEC),
    ("graphics.library", 30, GRAPHICS),
    ("dos.library", 30, DOS),
    ("ciaa.resource", 6, CIA),
    ("ciab.resource", 6, CIA),
    ("trackdisk.device", 30, DEVICE),
    ("intuition.library", 30, INTUITION),
    (
        "utility.library",
        138,
        "SMult32 UMult32 SDivMod32 UDivMod32 Stricmp Strnicmp ToUpper ToLower",
    ),
    ("misc.resource", 6, "AllocMiscResource FreeMiscResource"),
    ("audio.device", 30, DEVICE),
    ("input.device", 30, DEVICE),
    ("potgo.resource", 6, "AllocPotBits FreePotBits WritePotgo"),
    ("disk.resource", 6, "AllocUnit FreeUnit GetUnit GiveUnit GetUnitID"),
    ("timer.device", 30, DEVICE),
    ("keyboard.device", 30, DEVICE),
    ("gameport.device", 30, DEVICE),
    ("console.device", 30, DEVICE),
    ("layers.library", 30, "InitLayers CreateUpfrontLayer CreateBehindLayer"),
    (
        "mathffp.library",
        30,
        "SPFix SPFlt SPCmp SPTst SPAbs SPNeg SPAdd SPSub SPMul SPDiv SPFloor SPCeil",
    ),
    (
        "mathtrans.library",
        30,
        "SPAtan SPSin SPCos SPTan SPSincos SPSinh SPCosh SPTanh SPExp SPLog SPPow SPSqrt",
    ),
    ("mathieeesingbas.library", 30, ""),
    ("mathieeesingtrans.library", 30, ""),
    ("mathieeedoubbas.library", 30, ""),
    ("mathieeedoubtrans.library", 30, ""),
    ("diskfont.library", 30, "OpenDiskFont AvailFonts"),
    ("icon.library", 78, "GetDiskObject PutDiskObject FreeDiskObject"),
    ("gadtools.library", 30, "CreateGadgetA"),
    ("keymap.library", 30, "SetKeyMapDefault AskKeyMapDefault MapRawKey MapANSI"),
    ("asl.library", 30, ""),
    ("iffparse.library", 30, "AllocIFF OpenIFF ParseIFF"),
];

const CIA: &str = "AddICRVector RemICRVector AbleICR SetICR";
const DEVICE: &str = "BeginIO AbortIO";
const EXEC: &str = "Supervisor ExitIntr Schedule Reschedule Switch Dispatch Exception InitCode InitStruct \
    MakeLibrary MakeFunctions FindResident InitResident Alert Debug Disable Enable Forbid Permit SetSR SuperState \
    UserState SetIntVector AddIntServer RemIntServer Cause Allocate Deallocate AllocMem AllocAbs FreeMem AvailMem \
    AllocEntry FreeEntry Insert AddHead AddTail Remove RemHead RemTail Enqueue FindName AddTask RemTask FindTask \
    SetTaskPri SetSignal SetExcept Wait Signal AllocSignal FreeSignal AllocTrap FreeTrap AddPort RemPort PutMsg \
    GetMsg ReplyMsg WaitPort FindPort AddLibrary RemLibrary OldOpenLibrary CloseLibrary SetFunction SumLibrary \
    AddDevice RemDevice OpenDevice CloseDevice DoIO SendIO CheckIO WaitIO AbortIO AddResource RemResource \
    OpenResource RawIOInit RawMayGetChar RawPutChar RawDoFmt GetCC TypeOfMem Procure Vacate OpenLibrary \
    InitSemaphore ObtainSemaphore ReleaseSemaphore AttemptSemaphore ObtainSemaphoreList ReleaseSemaphoreList \
    FindSemaphore AddSemaphore RemSemaphore SumKickData AddMemList CopyMem CopyMemQuick CacheClearU CacheClearE \
    CacheControl CreateIORequest DeleteIORequest CreateMsgPort DeleteMsgPort ObtainSemaphoreShared AllocVec FreeVec \
    CreatePool DeletePool AllocPooled FreePooled AttemptSemaphoreShared ColdReboot StackSwap";
const GRAPHICS: &str = "BltBitMap BltTemplate ClearEOL ClearScreen TextLength Text SetFont OpenFont CloseFont \
    AskSoftStyle SetSoftStyle AddBob AddVSprite DoCollision DrawGList InitGels InitMasks RemIBob RemVSprite \
    SetCollision SortGList AddAnimOb Animate GetGBuffers InitGMasks DrawEllipse AreaEllipse LoadRGB4 InitRastPort \
    InitVPort MrgCop MakeVPort LoadView WaitBlit SetRast Move Draw AreaMove AreaDraw AreaEnd WaitTOF QBlit InitArea \
    SetRGB4 QBSBlit BltClear RectFill BltPattern ReadPixel WritePixel Flood PolyDraw SetAPen SetBPen SetDrMd \
    InitView CBump CMove CWait VBeamPos InitBitMap ScrollRaster WaitBOVP GetSprite FreeSprite ChangeSprite \
    MoveSprite LockLayerRom UnlockLayerRom SyncSBitMap CopySBitMap OwnBlitter DisownBlitter InitTmpRas AskFont \
    AddFont RemFont AllocRaster FreeRaster AndRectRegion OrRectRegion NewRegion ClearRectRegion ClearRegion \
    DisposeRegion FreeVPortCopLists FreeCopList ClipBlit XorRectRegion FreeCprList GetColorMap FreeColorMap GetRGB4 \
    ScrollVPort UCopperListInit FreeGBuffers BltBitMapRastPort OrRegionRegion XorRegionRegion AndRegionRegion \
    SetRGB4CM BltMaskBitMapRastPort - - AttemptLockLayerRom GfxNew GfxFree GfxAssociate BitMapScale ScalerDiv \
    TextExtent TextFit GfxLookUp VideoControl";
const DOS: &str = "Open Close Read Write Input Output Seek DeleteFile Rename Lock UnLock DupLock Examine ExNext Info \
    CreateDir CurrentDir IoErr CreateProc Exit LoadSeg UnLoadSeg - - DeviceProc SetComment SetProtection DateStamp \
    Delay WaitForChar ParentDir IsInteractive Execute AllocDosObject FreeDosObject DoPkt SendPkt WaitPkt ReplyPkt \
    AbortPkt LockRecord LockRecords UnLockRecord UnLockRecords SelectInput SelectOutput FGetC FPutC UnGetC FRead \
    FWrite FGets FPuts VFWritef VFPrintf Flush SetVBuf DupLockFromFH OpenFromLock ParentOfFH ExamineFH SetFileDate \
    NameFromLock NameFromFH SplitName SameLock SetMode ExAll ReadLink MakeLink ChangeMode SetFileSize SetIoErr Fault \
    PrintFault ErrorReport - Cli CreateNewProc RunCommand GetConsoleTask SetConsoleTask GetFileSysTask \
    SetFileSysTask GetArgStr SetArgStr FindCliProc MaxCli SetCurrentDirName GetCurrentDirName SetProgramName \
    GetProgramName SetPrompt GetPrompt SetProgramDir GetProgramDir SystemTagList AssignLock AssignLate AssignPath \
    AssignAdd RemAssignList GetDeviceProc FreeDeviceProc LockDosList UnLockDosList AttemptLockDosList RemDosEntry \
    AddDosEntry FindDosEntry NextDosEntry MakeDosEntry FreeDosEntry IsFileSystem Format Relabel Inhibit AddBuffers \
    CompareDates DateToStr StrToDate InternalLoadSeg InternalUnLoadSeg NewLoadSeg AddSegment FindSegment RemSegment \
    CheckSignal ReadArgs FindArg ReadItem StrToLong MatchFirst MatchNext MatchEnd ParsePattern MatchPattern - \
    FreeArgs - FilePart PathPart AddPart StartNotify EndNotify SetVar GetVar DeleteVar FindVar - CliInitNewcli \
    CliInitRun WriteChars PutStr VPrintf";
const INTUITION: &str = "OpenIntuition Intuition AddGadget ClearDMRequest ClearMenuStrip ClearPointer CloseScreen \
    CloseWindow CloseWorkBench CurrentTime DisplayAlert DisplayBeep DoubleClick DrawBorder DrawImage EndRequest \
    GetDefPrefs GetPrefs InitRequester ItemAddress ModifyIDCMP ModifyProp MoveScreen MoveWindow OffGadget OffMenu \
    OnGadget OnMenu OpenScreen OpenWindow OpenWorkBench PrintIText RefreshGadgets RemoveGadget ReportMouse Request \
    ScreenToBack ScreenToFront SetDMRequest SetMenuStrip SetPointer SetWindowTitles ShowTitle SizeWindow ViewAddress \
    ViewPortAddress WindowToBack WindowToFront WindowLimits SetPrefs IntuiTextLength WBenchToBack WBenchToFront \
    AutoRequest BeginRefresh BuildSysRequest EndRefresh FreeSysRequest MakeScreen RemakeDisplay RethinkDisplay \
    AllocRemember AlohaWorkbench FreeRemember LockIBase UnlockIBase GetScreenData RefreshGList AddGList RemoveGList \
    ActivateWindow RefreshWindowFrame ActivateGadget NewModifyProp QueryOverscan MoveWindowInFrontOf \
    ChangeWindowBox SetEditHook SetMouseQueue ZipWindow LockPubScreen UnlockPubScreen LockPubScreenList \
    UnlockPubScreenList NextPubScreen SetDefaultPubScreen SetPubScreenModes PubScreenStatus ObtainGIRPort \
    ReleaseGIRPort GadgetMouse - GetDefaultPubScreen EasyRequestArgs BuildEasyRequestArgs SysReqHandler \
    OpenWindowTagList OpenScreenTagList";

/// A library, a resource or a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Library(usize);

impl Library {
    pub const EXEC: Self = Self(0);
    pub const GRAPHICS: Self = Self(1);
    pub const DOS: Self = Self(2);
    pub const CIAS: [Self; 2] = [Self(3), Self(4)];
    pub const TRACKDISK: Self = Self(5);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..ALL.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|library| library.name().eq_ignore_ascii_case(name))
    }

    /// The one whose base or table holds an address.
    pub fn at(address: ChipAddr) -> Option<Self> {
        Some(Self((address.0.checked_sub(LIBRARIES.0)? / ROOM) as usize))
            .filter(|it| it.0 < ALL.len())
    }

    pub const fn base(self) -> ChipAddr {
        ChipAddr(LIBRARIES.0 + self.0 as u32 * ROOM + TABLE_BYTES)
    }

    pub fn name(self) -> &'static str {
        ALL[self.0].0
    }

    /// The name of the call `offset` bytes below the base.
    pub fn call(self, offset: u32) -> Option<&'static str> {
        let (_, first, names) = ALL[self.0];
        names
            .split_ascii_whitespace()
            .nth(offset.checked_sub(first)? as usize / 6)
            .filter(|&it| it != "-")
    }
}

#[cfg(test)]
mod tests {
    use super::Library;

    /// The last call of each list and some between, from Commodore's function lists.
    #[test]
    fn the_calls_are_at_their_offsets() {
        let known = [
            ("exec.library", [(198, "AllocMem"), (522, "RawDoFmt"), (732, "StackSwap")]),
            ("graphics.library", [(222, "LoadView"), (492, "AllocRaster"), (708, "VideoControl")]),
            ("dos.library", [(198, "Delay"), (576, "GetProgramName"), (954, "VPrintf")]),
            (
                "intuition.library",
                [(198, "OpenScreen"), (510, "LockPubScreen"), (612, "OpenScreenTagList")],
            ),
        ];
        for (library, calls) in known {
            for (offset, name) in calls {
                assert_eq!(Library::named(library).and_then(|it| it.call(offset)), Some(name));
            }
        }
    }
}
