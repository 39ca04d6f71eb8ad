#version 450
layout(binding = 0) buffer Data { uint data[]; };
layout(constant_id = ID) const TYPE NAME = TYPE(0);
layout(constant_id = 1) const uint other = 5;
const bool opposite = !bool(NAME);

void main()
{
    uint sized[bool(NAME) ? 3 : 2];
    data[0] = uint(NAME);
    data[1] = uint(opposite);
    data[2] = sized.length();
    data[3] = other;
}
