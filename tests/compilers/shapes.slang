module shapes;

public interface IShape {
    float area();
};

public struct Square : IShape {
    public float side;
    public float area()
    {
        return side * side; // in a module
    }
};
