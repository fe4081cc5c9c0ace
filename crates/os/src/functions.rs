//! The functions of each library, resource and device, in the order of their jump tables.
//!
//! Evidence: Commodore's function lists. Many are here only so that a refusal can name them.
#![expect(clippy::enum_variant_names, reason = "they are Commodore's names")]

use std::fmt;

/// From one entry of a jump table to the next.
const ENTRY_BYTES: u32 = 6;

/// An enum for each table, whose first function is `from` so many bytes below its base.
macro_rules! tables {
    ($($table:ident from $first:literal { $($name:ident)* })*) => {
        /// A function of any table. It prints as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Function { $($table($table)),* }

        impl fmt::Display for Function {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$table(function) => write!(f, "{function:?}")),* }
            }
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
            pub(crate) enum $table { $($name),* }

            impl $table {
                /// The function `offset` bytes below the base.
                pub fn at(offset: u32) -> Option<Function> {
                    let place = offset.checked_sub($first)? / ENTRY_BYTES;
                    [$(Self::$name),*].get(place as usize).copied().map(Function::$table)
                }
            }
        )*
    };
}

tables! {
    Exec from 30 {
        Supervisor ExitIntr Schedule Reschedule Switch Dispatch Exception InitCode InitStruct
        MakeLibrary MakeFunctions FindResident InitResident Alert Debug Disable Enable Forbid Permit
        SetSR SuperState UserState SetIntVector AddIntServer RemIntServer Cause Allocate Deallocate
        AllocMem AllocAbs FreeMem AvailMem AllocEntry FreeEntry Insert AddHead AddTail Remove
        RemHead RemTail Enqueue FindName AddTask RemTask FindTask SetTaskPri SetSignal SetExcept
        Wait Signal AllocSignal FreeSignal AllocTrap FreeTrap AddPort RemPort PutMsg GetMsg ReplyMsg
        WaitPort FindPort AddLibrary RemLibrary OldOpenLibrary CloseLibrary SetFunction SumLibrary
        AddDevice RemDevice OpenDevice CloseDevice DoIO SendIO CheckIO WaitIO AbortIO AddResource
        RemResource OpenResource RawIOInit RawMayGetChar RawPutChar RawDoFmt GetCC TypeOfMem Procure
        Vacate OpenLibrary InitSemaphore ObtainSemaphore ReleaseSemaphore AttemptSemaphore
        ObtainSemaphoreList ReleaseSemaphoreList FindSemaphore AddSemaphore RemSemaphore SumKickData
        AddMemList CopyMem CopyMemQuick CacheClearU CacheClearE CacheControl CreateIORequest
        DeleteIORequest CreateMsgPort DeleteMsgPort ObtainSemaphoreShared AllocVec FreeVec
        CreatePool DeletePool AllocPooled FreePooled AttemptSemaphoreShared ColdReboot StackSwap
    }
    Graphics from 30 {
        BltBitMap BltTemplate ClearEOL ClearScreen TextLength Text SetFont OpenFont CloseFont
        AskSoftStyle SetSoftStyle AddBob AddVSprite DoCollision DrawGList InitGels InitMasks RemIBob
        RemVSprite SetCollision SortGList AddAnimOb Animate GetGBuffers InitGMasks DrawEllipse
        AreaEllipse LoadRGB4 InitRastPort InitVPort MrgCop MakeVPort LoadView WaitBlit SetRast Move
        Draw AreaMove AreaDraw AreaEnd WaitTOF QBlit InitArea SetRGB4 QBSBlit BltClear RectFill
        BltPattern ReadPixel WritePixel Flood PolyDraw SetAPen SetBPen SetDrMd InitView CBump CMove
        CWait VBeamPos InitBitMap ScrollRaster WaitBOVP GetSprite FreeSprite ChangeSprite MoveSprite
        LockLayerRom UnlockLayerRom SyncSBitMap CopySBitMap OwnBlitter DisownBlitter InitTmpRas
        AskFont AddFont RemFont AllocRaster FreeRaster AndRectRegion OrRectRegion NewRegion
        ClearRectRegion ClearRegion DisposeRegion FreeVPortCopLists FreeCopList ClipBlit
        XorRectRegion FreeCprList GetColorMap FreeColorMap GetRGB4 ScrollVPort UCopperListInit
        FreeGBuffers BltBitMapRastPort OrRegionRegion XorRegionRegion AndRegionRegion SetRGB4CM
        BltMaskBitMapRastPort Private1 Private2 AttemptLockLayerRom GfxNew GfxFree GfxAssociate
        BitMapScale ScalerDiv TextExtent TextFit GfxLookUp VideoControl
    }
    Dos from 30 {
        Open Close Read Write Input Output Seek DeleteFile Rename Lock UnLock DupLock Examine ExNext
        Info CreateDir CurrentDir IoErr CreateProc Exit LoadSeg UnLoadSeg Private1 Private2
        DeviceProc SetComment SetProtection DateStamp Delay WaitForChar ParentDir IsInteractive
        Execute AllocDosObject FreeDosObject DoPkt SendPkt WaitPkt ReplyPkt AbortPkt LockRecord
        LockRecords UnLockRecord UnLockRecords SelectInput SelectOutput FGetC FPutC UnGetC FRead
        FWrite FGets FPuts VFWritef VFPrintf Flush SetVBuf DupLockFromFH OpenFromLock ParentOfFH
        ExamineFH SetFileDate NameFromLock NameFromFH SplitName SameLock SetMode ExAll ReadLink
        MakeLink ChangeMode SetFileSize SetIoErr Fault PrintFault ErrorReport Private3 Cli
        CreateNewProc RunCommand GetConsoleTask SetConsoleTask GetFileSysTask SetFileSysTask
        GetArgStr SetArgStr FindCliProc MaxCli SetCurrentDirName GetCurrentDirName SetProgramName
        GetProgramName SetPrompt GetPrompt SetProgramDir GetProgramDir SystemTagList AssignLock
        AssignLate AssignPath AssignAdd RemAssignList GetDeviceProc FreeDeviceProc LockDosList
        UnLockDosList AttemptLockDosList RemDosEntry AddDosEntry FindDosEntry NextDosEntry
        MakeDosEntry FreeDosEntry IsFileSystem Format Relabel Inhibit AddBuffers CompareDates
        DateToStr StrToDate InternalLoadSeg InternalUnLoadSeg NewLoadSeg AddSegment FindSegment
        RemSegment CheckSignal ReadArgs FindArg ReadItem StrToLong MatchFirst MatchNext MatchEnd
        ParsePattern MatchPattern Private4 FreeArgs Private5 FilePart PathPart AddPart StartNotify
        EndNotify SetVar GetVar DeleteVar FindVar Private6 CliInitNewcli CliInitRun WriteChars
        PutStr VPrintf
    }
    Cia from 6 {
        AddICRVector RemICRVector AbleICR SetICR
    }
    Device from 30 {
        BeginIO AbortIO
    }
    Intuition from 30 {
        OpenIntuition Intuition AddGadget ClearDMRequest ClearMenuStrip ClearPointer CloseScreen
        CloseWindow CloseWorkBench CurrentTime DisplayAlert DisplayBeep DoubleClick DrawBorder
        DrawImage EndRequest GetDefPrefs GetPrefs InitRequester ItemAddress ModifyIDCMP ModifyProp
        MoveScreen MoveWindow OffGadget OffMenu OnGadget OnMenu OpenScreen OpenWindow OpenWorkBench
        PrintIText RefreshGadgets RemoveGadget ReportMouse Request ScreenToBack ScreenToFront
        SetDMRequest SetMenuStrip SetPointer SetWindowTitles ShowTitle SizeWindow ViewAddress
        ViewPortAddress WindowToBack WindowToFront WindowLimits SetPrefs IntuiTextLength
        WBenchToBack WBenchToFront AutoRequest BeginRefresh BuildSysRequest EndRefresh
        FreeSysRequest MakeScreen RemakeDisplay RethinkDisplay AllocRemember AlohaWorkbench
        FreeRemember LockIBase UnlockIBase GetScreenData RefreshGList AddGList RemoveGList
        ActivateWindow RefreshWindowFrame ActivateGadget NewModifyProp QueryOverscan
        MoveWindowInFrontOf ChangeWindowBox SetEditHook SetMouseQueue ZipWindow LockPubScreen
        UnlockPubScreen LockPubScreenList UnlockPubScreenList NextPubScreen SetDefaultPubScreen
        SetPubScreenModes PubScreenStatus ObtainGIRPort ReleaseGIRPort GadgetMouse Private1
        GetDefaultPubScreen EasyRequestArgs BuildEasyRequestArgs SysReqHandler OpenWindowTagList
        OpenScreenTagList
    }
    Utility from 138 {
        SMult32 UMult32 SDivMod32 UDivMod32 Stricmp Strnicmp ToUpper ToLower
    }
    Misc from 6 {
        AllocMiscResource FreeMiscResource
    }
    Potgo from 6 {
        AllocPotBits FreePotBits WritePotgo
    }
    Disk from 6 {
        AllocUnit FreeUnit GetUnit GiveUnit GetUnitID
    }
    Layers from 30 {
        InitLayers CreateUpfrontLayer CreateBehindLayer
    }
    MathFfp from 30 {
        SPFix SPFlt SPCmp SPTst SPAbs SPNeg SPAdd SPSub SPMul SPDiv SPFloor SPCeil
    }
    MathTrans from 30 {
        SPAtan SPSin SPCos SPTan SPSincos SPSinh SPCosh SPTanh SPExp SPLog SPPow SPSqrt SPTieee SPFieee SPAsin SPAcos SPLog10
    }
    Console from 30 { BeginIO AbortIO CDInputHandler RawKeyConvert }
    Expansion from 72 { FindConfigDev }
    DiskFont from 30 {
        OpenDiskFont AvailFonts
    }
    Icon from 78 {
        GetDiskObject PutDiskObject FreeDiskObject
    }
    GadTools from 30 {
        CreateGadgetA
    }
    Keymap from 30 {
        SetKeyMapDefault AskKeyMapDefault MapRawKey MapANSI
    }
    IffParse from 30 {
        AllocIFF OpenIFF ParseIFF
    }
}

impl Function {
    /// Whether a program that calls it draws through the operating system.
    pub fn draws(self) -> bool {
        use Graphics as G;
        use Intuition as I;
        match self {
            Self::Graphics(function) => !matches!(
                function,
                G::AskFont
                    | G::AddFont
                    | G::RemFont
                    | G::QBlit
                    | G::QBSBlit
                    | G::GfxNew
                    | G::GfxFree
                    | G::GfxAssociate
                    | G::GfxLookUp
                    | G::ScalerDiv
                    | G::Private1
                    | G::Private2
            ),
            Self::Intuition(function) => !matches!(
                function,
                I::Intuition | I::DoubleClick | I::SetPrefs | I::AlohaWorkbench | I::Private1
            ),
            Self::Layers(_) | Self::GadTools(_) => true,
            _ => false,
        }
    }
}
