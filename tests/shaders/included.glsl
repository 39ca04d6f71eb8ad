void from_include()
{
    DebugBreak(); // in the included file
}
