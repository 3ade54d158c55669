#version 450

// SwiftShader ignores clip distances in a pipeline that has no fragment stage.

void main() {}
