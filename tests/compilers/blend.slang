float blend(float a, float b)
{
    float difference = b - a;
    float result = a + 0.25 * difference; // in blend
    return result;
}
