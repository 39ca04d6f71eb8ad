uint scale(uint value)
{
    return value * data[64]; // runs 1
}
